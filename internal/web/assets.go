package web

import (
	"compress/gzip"
	"embed"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	swagger "github.com/swaggest/swgui/v5/static"

	"github.com/skillregistry/skill-registry/policy"
)

const assetPath = "/ui/static/"

//go:embed static
var staticFiles embed.FS

// An asset is a file that pages load.
type asset struct {
	body    []byte
	version string
}

// newAssets returns the assets by name. Each is read on first use, as the viewer's are large and
// many replicas never serve them.
func newAssets() map[string]func() (asset, error) {
	assets := map[string]func() (asset, error){}
	add := func(files fs.FS, name string) {
		assets[strings.TrimSuffix(path.Base(name), ".gz")] = sync.OnceValues(func() (asset, error) { return readAsset(files, name) })
	}
	own, _ := fs.Glob(staticFiles, "static/*") // the pattern is well-formed
	for _, name := range own {
		add(staticFiles, name)
	}
	add(swagger.FS, "swagger-ui-bundle.js.gz")
	add(swagger.FS, "swagger-ui.css.gz")
	return assets
}

func readAsset(files fs.FS, name string) (asset, error) {
	file, err := files.Open(name)
	if err != nil {
		return asset{}, err
	}
	defer file.Close()
	var r io.Reader = file
	if path.Ext(name) == ".gz" {
		if r, err = gzip.NewReader(file); err != nil {
			return asset{}, err
		}
	}
	body, err := io.ReadAll(r)
	return asset{body, strconv.FormatUint(xxhash.Sum64(body), 36)}, err
}

func (s *site) asset(name string) (asset, error) {
	if read := s.assets[name]; read != nil {
		return read()
	}
	return asset{}, policy.NotFound("file", name)
}

// assetLink names an asset's content, so that browsers can keep it and still see an upgrade at once.
func (s *site) assetLink(name string) (string, error) {
	a, err := s.asset(name)
	return s.link(assetPath + name + "?v=" + a.version), err
}

func (v *visit) sendAsset() error {
	name := strings.TrimPrefix(v.Request.URL.Path, assetPath)
	a, err := v.site.asset(name)
	if err != nil {
		return err
	}
	if v.query.Get("v") == a.version {
		v.Writer.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	// Package mime would ask the operating system, whose answers vary.
	types := map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}
	return v.Send(http.StatusOK, []string{types[path.Ext(name)]}, a.body)
}
