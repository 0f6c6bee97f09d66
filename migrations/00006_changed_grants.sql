-- +goose Up

-- The ids of the grants that a change added or deleted, so that replicas needn't read all of their owner's again.
-- A replica of an earlier release leaves it NULL.
ALTER TABLE changes ADD grants text[] COLLATE "C";
