// Package examples bundles the descriptors that `registry serve --demo` publishes. They name
// the provider that it serves beside a registry at the default address, http://127.0.0.1:8080.
package examples

import (
	"bytes"
	"embed"
	"io/fs"

	"github.com/skillregistry/skill-registry/skill"
)

//go:embed skills/*.json
var files embed.FS

// Descriptors returns the examples as documents of an edition, with a skill's versions from the
// lowest to the highest. Their ids start with "demo/", and they carry no proofs.
func Descriptors(edition skill.Edition) [][]byte {
	// Neither the pattern nor the reading of an embedded file can fail.
	names, _ := fs.Glob(files, "skills/*.json")
	descriptors := make([][]byte, len(names))
	for i, name := range names {
		text, _ := files.ReadFile(name)
		descriptors[i] = bytes.Replace(text, protocolField(skill.Standard), protocolField(edition), 1)
	}
	return descriptors
}

func protocolField(edition skill.Edition) []byte {
	return []byte(`"protocol": {"version": "` + edition.Traits().ProtocolVersion + `"}`)
}
