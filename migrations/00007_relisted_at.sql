-- +goose Up

-- When a version last became the latest by an approval, a yank or the like. Health probes from before then don't cover it.
ALTER TABLE skills ADD relisted_at timestamptz;
