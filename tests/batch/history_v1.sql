-- A history as the first release wrote it. Every later release must open it, so never edit this file.
PRAGMA application_id = 1380995668;
PRAGMA user_version = 1;
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, job TEXT NOT NULL, scheduled TEXT NOT NULL, started TEXT NOT NULL,
    finished TEXT, status TEXT NOT NULL, attempts INTEGER NOT NULL DEFAULT 0, folder TEXT NOT NULL,
    pruned INTEGER NOT NULL DEFAULT 0, error TEXT NOT NULL DEFAULT '', notice TEXT NOT NULL DEFAULT '');
CREATE INDEX runs_by_job ON runs (job, pruned);
CREATE TABLE reports (
    run INTEGER NOT NULL REFERENCES runs, name TEXT NOT NULL, status TEXT NOT NULL,
    error TEXT NOT NULL, changes TEXT NOT NULL);
CREATE INDEX reports_by_run ON reports (run);
INSERT INTO runs VALUES (1, 'weekly', '2027-01-03T22:00:00+00:00', '2027-01-03T22:00:00+00:00',
    '2027-01-03T22:00:09+00:00', 'failed', 1, 'runs/weekly/2027-01-04_0600', 0, '', 'sent');
INSERT INTO reports VALUES (1, 'regions/北京', 'failed', 'there is no file `d.csv`', '');
