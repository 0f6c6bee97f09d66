package localpg

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// unrunnableError is a download that arrived whole, and that this system can't run.
type unrunnableError struct {
	cause string // in plain words, or empty if it is not one that we know
	err   error
}

func (e *unrunnableError) Unwrap() error { return e.err }

func (e *unrunnableError) Error() string {
	const failure = "the build that the registry downloads can't run on this system"
	if e.cause == "" {
		return fmt.Sprintf("%s: %v", failure, e.err)
	}
	return failure + ", because " + e.cause
}

// loaderMessages are what each system says of a program that it can't load. The first that matches is the cause.
var loaderMessages = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile("version `GLIBC_[^']+' not found"), "it needs glibc 2.36 or later, and this system's is older"},
	{regexp.MustCompile("([^/\\s]+): version `([^']+)' not found"), "it needs a newer $1, with $2"},
	{regexp.MustCompile(`loading shared librar(?:ies:|y) ([^:\s]+)`), "the shared library $1 is missing"},
	{regexp.MustCompile(`Error relocating .*: symbol not found`), "it needs musl 1.2.4 or later, and this system's is older"},
	{regexp.MustCompile(`NixOS cannot run dynamically linked`), "NixOS doesn't run programs that were built for other distributions"},
	{regexp.MustCompile(`(?i)built for (?:macOS|Mac OS X) [\d.]+|dyld.*Symbol not found`), "it needs macOS 15 or later"},
	{regexp.MustCompile(`Library not loaded: '?([^'\s]+)`), "the shared library $1 is missing"},
	// STATUS_DLL_NOT_FOUND and STATUS_ENTRYPOINT_NOT_FOUND.
	{regexp.MustCompile(`exit status 0xc000013[59]`), "it needs a current Microsoft Visual C++ runtime, which is not installed"},
}

// whyUnrunnable names the cause of err, with which running the file at path failed.
func whyUnrunnable(path string, err error) string {
	// The kernel says that a program doesn't exist when it is its loader that doesn't.
	if loader := loaderOf(path); errors.Is(err, os.ErrNotExist) && loader != "" {
		library := "glibc"
		if strings.Contains(loader, "musl") {
			library = "musl"
		}
		return fmt.Sprintf("it needs the C library %s, and this system has another (there is no %s)", library, loader)
	}
	if errors.Is(err, os.ErrPermission) {
		return fmt.Sprintf("the database's account may not run programs in %s, which may be mounted noexec", filepath.Dir(path))
	}
	for _, message := range loaderMessages {
		if match := message.pattern.FindStringSubmatchIndex(err.Error()); match != nil {
			return string(message.pattern.ExpandString(nil, message.cause, err.Error(), match))
		}
	}
	return ""
}

// loaderOf returns the dynamic loader that an ELF program names, if it is one.
func loaderOf(path string) string {
	file, err := elf.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			name, _ := io.ReadAll(segment.Open()) // what can't be read names no loader
			return strings.TrimRight(string(name), "\x00")
		}
	}
	return ""
}
