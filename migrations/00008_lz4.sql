-- +goose Up

-- Descriptors are compressed as they are stored, under the head lock, and the default method takes half a second
-- for a full batch. Those that are stored already stay as they are.
-- +goose StatementBegin
DO $$
BEGIN
    ALTER TABLE versions ALTER body SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    NULL; -- this PostgreSQL was built without it
END $$;
-- +goose StatementEnd
