# `report schedule specs/schedule.yaml` keeps running; with --once it runs what is due and exits.
# Paths are relative to this file.
jobs:
  weekly:
    cron: "0 6 * * MON"
    timezone: Asia/Shanghai
    specs: [regions.yaml]
    out: runs              # runs/weekly/2027-01-04_0600/, and runs/weekly/latest
    retries: 2
    keep: 12
    timeout: 600           # seconds for each report
    # notify: REPORT_NOTIFY   # the environment variable that holds a webhook's or a mailbox's address
