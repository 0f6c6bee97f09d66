-- +goose Up

-- What each skill's default version means to a model, for search. digest is the version's, so an
-- older version's vector never answers for a newer one. Replicas follow the rows in order of stored_at.
CREATE TABLE embeddings (
    model     text COLLATE "C" NOT NULL,
    key       text COLLATE "C" NOT NULL,
    digest    text NOT NULL,
    vector    bytea NOT NULL,
    stored_at timestamptz NOT NULL,
    PRIMARY KEY (key, model),
    UNIQUE (model, stored_at)
);
-- Backups leave out a table with this comment.
COMMENT ON TABLE embeddings IS 'derived';
