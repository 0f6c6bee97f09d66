-- +goose Up

-- The queue of background work. key names what a job is about, such as a source's id, so the same
-- work is never queued twice.
CREATE TABLE jobs (
    kind         text COLLATE "C" NOT NULL,
    key          text COLLATE "C" NOT NULL,
    -- The account that the job acts for, or ''.
    account      text COLLATE "C" NOT NULL DEFAULT '',
    low_priority boolean NOT NULL DEFAULT false,
    run_at       timestamptz NOT NULL,
    -- When it has been asked to run since it was last claimed, so that the end of a run can't lose that.
    rerun_at     timestamptz,
    -- Failed runs in a row, for backoff.
    failures     integer NOT NULL DEFAULT 0,
    -- The replica that holds the lease runs the job.
    lease        text NOT NULL DEFAULT '',
    lease_until  timestamptz NOT NULL DEFAULT 'epoch',
    PRIMARY KEY (kind, key)
);
CREATE INDEX jobs_due ON jobs (low_priority, kind, run_at);
CREATE INDEX jobs_leased ON jobs (kind, account) WHERE lease <> '';

INSERT INTO jobs (kind, key, account, run_at, failures, lease, lease_until)
    SELECT 'sync_source', id, account, next_sync_at, failures, lease, lease_until FROM sources;
INSERT INTO jobs (kind, key, low_priority, run_at)
    SELECT 'check_domain', id, status <> 'verified', next_check_at FROM domains;
INSERT INTO jobs (kind, key, low_priority, run_at)
    SELECT 'check_key_document', url, body IS NULL, next_check_at FROM key_documents;

-- The columns copied above are used only by replicas of schema 1, which go on serving during a
-- rolling upgrade. A later migration can drop them.
ALTER TABLE sources ALTER next_sync_at SET DEFAULT now();
ALTER TABLE domains ALTER next_check_at SET DEFAULT now();
ALTER TABLE key_documents ALTER next_check_at SET DEFAULT now();
