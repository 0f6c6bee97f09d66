-- +goose Up

-- Every write locks and advances this one row, so revisions are in commit order. The stamp tells
-- apart two histories that reach the same revision, as after a restore or a failover.
CREATE TABLE head (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    revision bigint NOT NULL,
    stamp    bigint NOT NULL,
    at       timestamptz NOT NULL
);

-- What each revision touched. Replicas follow it.
CREATE TABLE changes (
    revision bigint PRIMARY KEY,
    stamp    bigint NOT NULL,
    at       timestamptz NOT NULL,
    skills   text[] COLLATE "C" NOT NULL,
    accounts text[] COLLATE "C" NOT NULL
);

INSERT INTO head VALUES (true, 0, hashtextextended(gen_random_uuid()::text, 0), now());
INSERT INTO changes SELECT revision, stamp, at, '{}', '{}' FROM head;

CREATE TABLE settings (
    name  text PRIMARY KEY,
    value text NOT NULL
);

-- In every table, created_by is the id of the credential that made the row, or '' for the registry.
CREATE TABLE accounts (
    name         text COLLATE "C" PRIMARY KEY,
    disabled     boolean NOT NULL DEFAULT false,
    stored_bytes bigint NOT NULL DEFAULT 0,
    created_at   timestamptz NOT NULL,
    created_by   text NOT NULL
);

-- Tokens have a hash, and identities an issuer and claims. A revoked row stays, so that a cascade
-- can pass through it.
CREATE TABLE credentials (
    id         text COLLATE "C" PRIMARY KEY,
    account    text COLLATE "C" NOT NULL REFERENCES accounts,
    name       text NOT NULL,
    scopes     text[] NOT NULL,
    expires_at timestamptz,
    hash       bytea UNIQUE,
    issuer     text,
    claims     jsonb,
    -- The admin token that the server's settings, or its first start, made.
    bootstrap  boolean NOT NULL DEFAULT false,
    revoked_at timestamptz,
    created_at timestamptz NOT NULL,
    created_by text COLLATE "C" NOT NULL,
    CHECK (hash IS NULL OR issuer IS NULL)
);
CREATE INDEX credentials_account ON credentials (account, created_at);
CREATE INDEX credentials_created_by ON credentials (created_by);

CREATE TABLE skills (
    -- Property 5: no two skills share an id, whatever its case.
    key           text COLLATE "C" PRIMARY KEY CHECK (key = lower(id)),
    id            text COLLATE "C" NOT NULL,
    account       text COLLATE "C" NOT NULL REFERENCES accounts,
    -- The sort_key of the version that gives the skill its access: the latest, unless all are yanked.
    face          text COLLATE "C" NOT NULL,
    -- How many versions are not deleted.
    versions      integer NOT NULL,
    -- Whether anonymous callers find it in lists, and the last revision that changed what they find.
    discoverable  boolean NOT NULL,
    feed_revision bigint
);
CREATE INDEX skills_feed ON skills (feed_revision, key) WHERE feed_revision IS NOT NULL;

-- A deleted version keeps only its key and sort_key.
CREATE TABLE versions (
    key          text COLLATE "C" NOT NULL REFERENCES skills,
    -- Byte order is SemVer precedence, so versions that differ only in build metadata collide.
    sort_key     text COLLATE "C" NOT NULL,
    version      text NOT NULL,
    status       text NOT NULL CHECK (status IN ('active', 'deprecated', 'yanked', 'deleted')),
    reason       text NOT NULL,
    -- 'admin', a source's id or ''. A source's yank keeps the status to go back to.
    yanked_by    text NOT NULL,
    prior_status text NOT NULL,
    access       text NOT NULL,
    digest       text NOT NULL,
    -- Not jsonb, which reorders keys, rewrites numbers and refuses \u0000.
    body         bytea CHECK ((body IS NULL) = (status = 'deleted')),
    -- Signed edition: how the proof fares over time, and the key document that this was judged by.
    trust        jsonb,
    key_url      text COLLATE "C" NOT NULL,
    key_digest   text NOT NULL,
    published_at timestamptz NOT NULL,
    PRIMARY KEY (key, sort_key)
);
CREATE INDEX versions_key_url ON versions (key_url, key_digest) WHERE key_url <> '';

-- skill is a skill's id, or '' for all of the account's. grantee is an account, or '*'.
CREATE TABLE grants (
    id         text COLLATE "C" PRIMARY KEY,
    account    text COLLATE "C" NOT NULL REFERENCES accounts,
    grantee    text COLLATE "C" NOT NULL,
    skill      text COLLATE "C" NOT NULL,
    created_at timestamptz NOT NULL,
    created_by text COLLATE "C" NOT NULL,
    UNIQUE (account, skill, grantee)
);

CREATE TABLE domains (
    id            text COLLATE "C" PRIMARY KEY,
    account       text COLLATE "C" NOT NULL REFERENCES accounts,
    domain        text COLLATE "C" NOT NULL,
    token         text NOT NULL,
    status        text NOT NULL CHECK (status IN ('pending', 'verified', 'lapsed')),
    verified_at   timestamptz,
    checked_at    timestamptz,
    error         text NOT NULL DEFAULT '',
    next_check_at timestamptz NOT NULL,
    created_at    timestamptz NOT NULL,
    created_by    text COLLATE "C" NOT NULL,
    UNIQUE (account, domain)
);
CREATE INDEX domains_due ON domains (next_check_at);

CREATE TABLE prefixes (
    id         text COLLATE "C" PRIMARY KEY,
    account    text COLLATE "C" NOT NULL REFERENCES accounts,
    prefix     text COLLATE "C" NOT NULL UNIQUE CHECK (prefix = lower(prefix)),
    kind       text NOT NULL CHECK (kind IN ('account', 'admin', 'domain')),
    domain_id  text COLLATE "C" UNIQUE REFERENCES domains ON DELETE CASCADE,
    created_at timestamptz NOT NULL,
    created_by text COLLATE "C" NOT NULL
);
CREATE INDEX prefixes_account ON prefixes (account, created_at);
-- Finds the prefixes of an id in six probes, rather than one for each of its characters.
CREATE INDEX prefixes_stem ON prefixes (left(prefix, 6));

CREATE TABLE sources (
    id               text COLLATE "C" PRIMARY KEY,
    account          text COLLATE "C" NOT NULL REFERENCES accounts,
    url              text COLLATE "C" NOT NULL,
    interval_seconds integer NOT NULL,
    status           jsonb NOT NULL,
    validators       jsonb NOT NULL DEFAULT '{}',
    -- Failed syncs in a row, for backoff.
    failures         integer NOT NULL DEFAULT 0,
    next_sync_at     timestamptz NOT NULL,
    -- The replica that holds the lease does the sync.
    lease            text NOT NULL DEFAULT '',
    lease_until      timestamptz NOT NULL DEFAULT 'epoch',
    created_at       timestamptz NOT NULL,
    created_by       text COLLATE "C" NOT NULL,
    UNIQUE (account, url)
);
CREATE INDEX sources_due ON sources (next_sync_at);

-- The skills that a source has published, and what it needs for a conditional request of each.
CREATE TABLE source_skills (
    source_id  text COLLATE "C" NOT NULL REFERENCES sources ON DELETE CASCADE,
    key        text COLLATE "C" NOT NULL REFERENCES skills,
    entry_hash text NOT NULL,
    validators jsonb NOT NULL,
    gone       boolean NOT NULL,
    PRIMARY KEY (source_id, key)
);

-- Providers' key documents, in the signed edition. body is null while there is none to be had.
CREATE TABLE key_documents (
    url           text COLLATE "C" PRIMARY KEY,
    body          bytea,
    digest        text NOT NULL,
    fetched_at    timestamptz NOT NULL,
    checked_at    timestamptz NOT NULL,
    next_check_at timestamptz NOT NULL
);

-- at is the head's, so it rises with each revision. n orders the records of one revision.
CREATE TABLE audit (
    at         timestamptz NOT NULL,
    n          integer NOT NULL,
    actor      text NOT NULL,
    credential text NOT NULL,
    subject    text NOT NULL,
    action     text NOT NULL,
    account    text COLLATE "C" NOT NULL,
    target     text COLLATE "C" NOT NULL,
    details    jsonb,
    PRIMARY KEY (at, n)
);
CREATE INDEX audit_account ON audit (account, at, n);

-- What may act now, apart from expiry. A source acts for its account as a credential does.
CREATE VIEW live_credentials AS
    SELECT c.id FROM credentials c JOIN accounts a ON a.name = c.account WHERE c.revoked_at IS NULL AND NOT a.disabled
    UNION ALL
    SELECT s.id FROM sources s JOIN accounts a ON a.name = s.account WHERE NOT a.disabled;
