package document

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillregistry/skill-registry/internal/weborigin"
)

// Bounds on a document and the files that it refers to, together.
const (
	maxBytes = 256 << 20
	maxFiles = 20_000
)

// A Fetch gets the document at an http or https URL.
type Fetch func(*url.URL) (io.ReadCloser, error)

type file struct {
	name   string // for errors
	url    *url.URL
	root   any
	err    error
	loader *loader // nil if no other file may be read

	text    []byte
	lines   *yaml.Node // parsed for the first error
	anchors map[string]Node
}

func (f *file) node() Node { return Node{f.root, Place{file: f}} }

// A loader reads each file of one document once.
type loader struct {
	main  *file
	fetch Fetch
	warn  func(error)
	files map[string]*file
	left  int64
}

// Load reads the document in a file or at a URL. Its $refs may name files below its folder, or
// URLs at its origin. Warn is told of what is doubtful in any of them.
func Load(location string, fetch Fetch, warn func(error)) (Node, error) {
	f := &file{name: location}
	l := &loader{main: f, fetch: fetch, warn: warn, files: map[string]*file{}, left: maxBytes}
	if _, web := weborigin.Of(location); web {
		f.url, _ = url.Parse(location)
		f.name = shown(f.url)
		l.read(f, func() (io.ReadCloser, error) { return fetch(f.url) })
	} else {
		f.url = &url.URL{Scheme: "file", Path: folder + filepath.Base(location)}
		l.read(f, func() (io.ReadCloser, error) { return os.Open(location) })
	}
	return f.node(), f.err
}

// folder stands for the document's folder in its files' URLs. No path has that name, so none that leaves it can come back.
const folder = "/\x00/"

// URL returns the address of the document that the node belongs to, or nil if that is a file.
func (p Place) URL() *url.URL {
	if p.file.loader == nil || p.file.url.Scheme == "file" {
		return nil
	}
	return p.file.loader.main.url
}

// shown leaves out the user and the query, which may be secret.
func shown(u *url.URL) string { return u.Scheme + "://" + u.Host + u.EscapedPath() }

// open returns the file that a $ref in this one names.
func (f *file) open(address string) (*file, error) {
	l := f.loader
	if l == nil {
		return nil, errors.New("it names another document")
	}
	target, err := f.url.Parse(strings.ReplaceAll(address, `\`, "/"))
	if err != nil {
		return nil, errors.New("it is not a URL")
	}
	if known := l.files[target.String()]; known != nil {
		return known, known.err
	}
	other := &file{url: target}
	below, local := strings.CutPrefix(target.Path, folder)
	switch {
	case len(l.files) >= maxFiles:
		return nil, fmt.Errorf("the document has more than %d files", maxFiles)
	case l.main.url.Scheme == "file" && target.Scheme == "file" && target.Host == "" && local:
		dir := filepath.Dir(l.main.name)
		other.name = filepath.Join(dir, below)
		l.read(other, func() (io.ReadCloser, error) { return os.OpenInRoot(dir, below) }) // which no link can leave
	case weborigin.Same(l.main.url.String(), target.String()):
		other.name = shown(target)
		l.read(other, func() (io.ReadCloser, error) { return l.fetch(target) })
	default:
		return nil, errors.New("it may name only files below the document's folder, or URLs at the document's origin")
	}
	return other, other.err
}

func (l *loader) read(f *file, open func() (io.ReadCloser, error)) {
	f.loader, l.files[f.url.String()] = l, f
	source, err := open()
	if err == nil {
		defer func() { _ = source.Close() }()
		f.text, err = io.ReadAll(io.LimitReader(source, l.left+1))
	}
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err
	}
	switch l.left -= int64(len(f.text)); {
	case err != nil:
		f.err = fmt.Errorf("%s: %w", f.name, err)
	case l.left < 0:
		f.err = fmt.Errorf("%s: the document exceeds the limit of %d MiB", f.name, maxBytes>>20)
	default:
		f.err = f.parse(l.warn)
	}
}
