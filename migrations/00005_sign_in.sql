-- +goose Up

-- A token that "registry login" got. It is revoked with the credential that approved it.
ALTER TABLE credentials ADD from_login boolean NOT NULL DEFAULT false;

-- Backups leave out the tables below, so that a restore can't bring back a session that has ended.
-- In each, hash is the SHA-256 of a secret that only the browser or the device has.

-- A signed-in browser. A sign-in that matches several accounts has a row for each, which is not
-- yet chosen and lets nobody in.
CREATE TABLE sessions (
    hash           bytea NOT NULL,
    credential     text COLLATE "C" NOT NULL,
    subject        text NOT NULL,
    -- The expiry of the token, the identity or the JWT, which bounds what the session creates.
    caller_expires timestamptz,
    chosen         boolean NOT NULL,
    expires_at     timestamptz NOT NULL,
    PRIMARY KEY (hash, credential)
);
CREATE INDEX sessions_credential ON sessions (credential);
CREATE INDEX sessions_expiry ON sessions (expires_at);
COMMENT ON TABLE sessions IS 'derived';

-- A device that asks for a token (RFC 8628). The token is made when the device collects it.
CREATE TABLE device_logins (
    hash          bytea PRIMARY KEY,
    user_code     text COLLATE "C" NOT NULL UNIQUE,
    device        text NOT NULL,
    address       text COLLATE "C" NOT NULL,
    -- Those asked for, and after approval those given.
    scopes        text[] NOT NULL,
    status        text NOT NULL CHECK (status IN ('pending', 'approved', 'denied')),
    -- Who approved it.
    account       text NOT NULL DEFAULT '',
    credential    text NOT NULL DEFAULT '',
    subject       text NOT NULL DEFAULT '',
    token_expires timestamptz,
    polled_at     timestamptz,
    expires_at    timestamptz NOT NULL
);
CREATE INDEX device_logins_address ON device_logins (address, expires_at);
CREATE INDEX device_logins_expiry ON device_logins (expires_at);
COMMENT ON TABLE device_logins IS 'derived';

-- How many wrong user codes an account has tried lately.
CREATE TABLE code_guesses (
    account    text COLLATE "C" PRIMARY KEY,
    wrong      integer NOT NULL,
    expires_at timestamptz NOT NULL
);
COMMENT ON TABLE code_guesses IS 'derived';
