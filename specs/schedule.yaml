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
    index: {title: Okun's law by region, logo: crest.svg, css: house.css}
    # To mail each region's manager, set REPORT_MAIL to mailtos://USER:PASSWORD@HOST?from=ADDRESS&to=ADDRESS,
    # remove the # below, and see who would get what: `report schedule specs/schedule.yaml --dry-run`.
    # notify: {url_env: REPORT_MAIL, attach: pdf, to: managers.csv, link: "https://example.org/reports"}
