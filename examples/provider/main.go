// Command provider is a small provider of two skills, to try the protocol with and to copy from.
// docs/guides/using-skills.md shows how to publish and call them.
package main

import (
	"context"
	"embed"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/skillregistry/skill-registry/provider"
	"github.com/skillregistry/skill-registry/skill"
)

const defaultAddr = "127.0.0.1:8090"

//go:embed skills/*.json
var descriptors embed.FS

func main() {
	addr := flag.String("addr", defaultAddr, "the loopback `address` to listen on")
	apiKey := flag.String("api-key", "example-key", "the `key` that example/prime-count asks for")
	flag.Parse()
	if err := serve(*addr, *apiKey); err != nil {
		slog.Error("the provider stopped", "error", err)
		os.Exit(1)
	}
}

func serve(addr, apiKey string) error {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", addr)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	if tcp, ok := listener.Addr().(*net.TCPAddr); !ok || !tcp.IP.IsLoopback() {
		return fmt.Errorf("--addr %s is not a loopback address, and this example has no TLS", addr)
	}
	baseURL := "http://" + listener.Addr().String()
	handler, err := newProvider(baseURL, apiKey)
	if err != nil {
		return err
	}
	slog.Info("serving", "index", baseURL+"/.well-known/skill-sharing")
	server := http.Server{Handler: handler, ReadTimeout: 10 * time.Second}
	return server.Serve(listener)
}

// newProvider pairs each descriptor with its function.
func newProvider(baseURL, apiKey string) (*provider.Provider, error) {
	skills := []provider.Skill{
		{Run: provider.Typed(wordCount)},
		{Run: provider.Typed(primeCount), Background: true, APIKey: apiKey},
	}
	for i, file := range []string{"skills/word-count.json", "skills/prime-count.json"} {
		text, err := descriptors.ReadFile(file)
		if err != nil {
			return nil, err
		}
		d, err := skill.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		skills[i].Descriptor = *d
	}
	p, err := provider.New(provider.Config{URL: baseURL, Name: "Example Provider"})
	if err != nil {
		return nil, err
	}
	return p, p.Set(skills...)
}
