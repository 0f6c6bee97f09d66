package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	stdinArgument = "-"
	stdinName     = "<stdin>"
)

const inputsHelp = `A file holds one descriptor, a JSON array of them, JSON Lines, or one after another,
in UTF-8 or UTF-16. A folder stands for the .json, .jsonl and .ndjson files at any depth
in it, apart from hidden ones and node_modules. "-", or no path at all, is standard input.`

// readDocuments returns the documents in files, folders and standard input. A path that can't be
// read or holds nothing gives a document with only that fault, so that it fails in its turn.
func (a *app) readDocuments(ctx context.Context, paths []string) ([]document, error) {
	if len(paths) == 0 {
		if _, ok := terminal(a.stdin); ok {
			return nil, usagef("name a file or a folder, or pipe descriptors in")
		}
		paths = []string{stdinArgument}
	}
	var documents []document
	for _, path := range paths {
		if path == stdinArgument {
			data, err := interruptible(ctx, func() ([]byte, error) { return io.ReadAll(a.stdin) })
			if err != nil {
				return nil, fmt.Errorf("read standard input: %w", err)
			}
			documents = append(documents, splitDocuments(stdinName, data)...)
			continue
		}
		for _, match := range expand(path) {
			documents = append(documents, readPath(match)...)
		}
	}
	return documents, ctx.Err()
}

// expand matches a pattern such as *.json, which Windows's shells pass on as it is.
func expand(path string) []string {
	if _, err := os.Lstat(path); err != nil {
		if matches, _ := filepath.Glob(path); matches != nil {
			return matches
		}
	}
	return []string{path}
}

func readPath(path string) []document {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return readFile(path)
	}
	var documents []document
	// The walk can't fail: each error becomes a document.
	_ = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		file := filepath.Join(path, filepath.FromSlash(name))
		switch {
		case name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case err != nil:
			documents = append(documents, unreadable(file, err))
		case !entry.IsDir() && slices.Contains([]string{".json", ".jsonl", ".ndjson"}, strings.ToLower(filepath.Ext(name))):
			documents = append(documents, readFile(file)...)
		}
		return nil
	})
	if documents == nil {
		return []document{unreadable(path, errors.New("the folder holds no .json, .jsonl or .ndjson file"))}
	}
	return documents
}

func readFile(path string) []document {
	data, err := os.ReadFile(path)
	if err != nil {
		return []document{unreadable(path, err)}
	}
	return splitDocuments(path, data)
}

// interruptible runs a read that takes no context, and stops waiting for it when ctx ends.
func interruptible[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
