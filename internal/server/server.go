// Package server assembles one replica from its settings, and runs it until it is told to stop.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/skillregistry/skill-registry/api"
	"github.com/skillregistry/skill-registry/examples"
	"github.com/skillregistry/skill-registry/internal/gate"
	"github.com/skillregistry/skill-registry/internal/localpg"
	"github.com/skillregistry/skill-registry/internal/mcp"
	"github.com/skillregistry/skill-registry/internal/monitor"
	"github.com/skillregistry/skill-registry/internal/oidc"
	"github.com/skillregistry/skill-registry/internal/origin"
	"github.com/skillregistry/skill-registry/internal/service"
	"github.com/skillregistry/skill-registry/internal/web"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/store"
)

const (
	// connectPatience is how long a start waits for a database that is busy, or starting too.
	connectPatience = 30 * time.Second
	drainPatience   = 25 * time.Second
)

// A Server is a replica that is ready to serve.
type Server struct {
	// URL reaches the replica from this machine.
	URL string
	// GeneratedToken is the admin token, if this start made it up. It can't be had again.
	GeneratedToken string
	// DataDir is that of the built-in database, or empty.
	DataDir string

	Handler *api.Handler
	Service *service.Service
	Store   *store.Store

	config            Config
	monitor           *monitor.Monitor
	listener, metrics net.Listener
	closers           []func()
}

// Start binds the address, opens and migrates the database, and loads the catalog. Connections
// wait until Serve. Call Close in any case, unless Start fails.
func Start(ctx context.Context, config Config) (_ *Server, err error) {
	s := &Server{config: config}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	gateOptions, serviceOptions, err := options(&config)
	if err != nil {
		return nil, err
	}
	if err := s.listen(ctx); err != nil {
		return nil, err
	}
	if err := s.openStore(ctx); err != nil {
		return nil, err
	}
	if err := s.openService(ctx, serviceOptions); err != nil {
		return nil, err
	}
	if config.Demo {
		// Not fatal, or a token that was just generated would never be shown.
		if err := s.Service.Seed(ctx, examples.Descriptors(serviceOptions.Edition)); err != nil {
			config.Log.Error("the examples could not be published", "error", err)
		}
	}
	g := gate.New(s.Service, gateOptions)
	s.monitor = monitor.New(s.Service, s.Store, config.Log)
	s.Handler = api.New(g, s.monitor)
	mcp.Mount(s.Handler.Router, g)
	web.Mount(s.Handler.Router, g)
	_ = s.Service.Ready() // takes in this start's own writes; if it fails, so does /readyz
	return s, nil
}

// options checks every setting, before anything is started.
func options(c *Config) (g gate.Options, s service.Options, err error) {
	g = gate.Options{RateLimit: c.RateLimit, RateBurst: c.RateBurst, MaxRequests: c.MaxRequests, Log: c.Log}
	s = service.Options{Quota: c.AccountQuota, Log: c.Log, Outside: c.Outside}
	var badURL, badProxies, badEdition, badIssuers error
	g.PublicURL, badURL = gate.ParsePublicURL(c.PublicURL)
	g.TrustedProxies, badProxies = gate.ParseRanges("--trusted-proxies", c.TrustedProxies)
	s.Edition, badEdition = skill.ParseEdition(c.Edition)
	allowed, badRanges := gate.ParseRanges("--allow-outbound", c.AllowOutbound)
	if s.Outside == nil {
		s.Outside = origin.New(origin.Options{Allow: allowed})
	}
	audiences := c.OIDCAudiences
	if len(audiences) == 0 && g.PublicURL != "" {
		audiences = []string{g.PublicURL}
	}
	// By naming an issuer, the operator has allowed its address.
	s.Issuers, badIssuers = oidc.New(oidc.Config{Issuers: c.OIDCIssuers, Audiences: audiences, Client: s.Outside.Trusting(c.OIDCIssuers), Log: c.Log})
	err = errors.Join(c.check(), service.CheckAdminToken(c.AdminToken), badURL, badProxies, badEdition, badRanges, badIssuers)
	if err == nil && !c.onLoopback() && g.PublicURL == "" {
		c.Log.Warn("--public-url is not set, so descriptor URLs are made from each request's Host header")
	}
	return g, s, err
}

func (s *Server) listen(ctx context.Context) (err error) {
	bind := func(flag, addr string) (net.Listener, error) {
		l, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
		if err != nil {
			return nil, fmt.Errorf("%w: choose another address with %s", err, flag)
		}
		s.closers = append(s.closers, func() { _ = l.Close() })
		return l, nil
	}
	if s.listener, err = bind("--addr", s.config.Addr); err != nil {
		return err
	}
	if s.config.MetricsAddr != "" {
		if s.metrics, err = bind("--metrics-addr", s.config.MetricsAddr); err != nil {
			return err
		}
	}
	scheme := "http://"
	if s.config.TLSCert != "" {
		certificate, err := tls.LoadX509KeyPair(s.config.TLSCert, s.config.TLSKey)
		if err != nil {
			return fmt.Errorf("read --tls-cert and --tls-key: %w", err)
		}
		scheme = "https://"
		s.listener = tls.NewListener(s.listener, &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}})
	}
	bound, _ := s.listener.Addr().(*net.TCPAddr)
	host := bound.IP.String()
	if bound.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	s.URL = scheme + net.JoinHostPort(host, strconv.Itoa(bound.Port))
	log := s.config.Log.With("url", s.URL)
	if s.metrics != nil {
		log = log.With("metrics_addr", s.metrics.Addr().String())
	}
	log.Info("starting")
	return nil
}

func (s *Server) openStore(ctx context.Context) (err error) {
	url := s.config.DatabaseURL
	if url == "" {
		if s.DataDir = s.config.DataDir; s.DataDir == "" {
			if s.DataDir, err = localpg.DefaultDir(); err != nil {
				return err
			}
		}
		db, err := localpg.Start(ctx, localpg.Options{Dir: s.DataDir, Log: s.config.Log})
		if err != nil {
			return err
		}
		s.closers = append(s.closers, func() {
			if err := db.Stop(); err != nil {
				s.config.Log.Error("the built-in database did not stop cleanly", "error", err)
			}
		})
		url = db.URL()
	}
	err = s.patiently(ctx, func() (err error) {
		s.Store, err = store.Open(ctx, url)
		return err
	})
	if err != nil {
		return err
	}
	s.closers = append(s.closers, s.Store.Close)
	return s.patiently(ctx, func() error { return s.Store.Migrate(ctx) })
}

func (s *Server) openService(ctx context.Context, options service.Options) error {
	err := s.patiently(ctx, func() (err error) {
		s.Service, err = service.Open(ctx, s.Store, options)
		return err
	})
	if err != nil {
		return err
	}
	s.closers = append(s.closers, s.Service.Close)
	// Not repeated: had a failed attempt stored a generated token, the next would hide its loss.
	s.GeneratedToken, err = s.Service.Bootstrap(ctx, s.config.AdminToken)
	return err
}

// patiently repeats a step of the start while the database is unavailable.
func (s *Server) patiently(ctx context.Context, step func() error) error {
	for deadline := time.Now().Add(connectPatience); ; {
		err := step()
		if !errors.Is(err, store.ErrUnavailable) || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
		s.config.Log.Warn("waiting for the database", "error", err)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

// Serve answers requests until ctx ends, and then until those in progress are answered.
func (s *Server) Serve(ctx context.Context) error {
	failed := make(chan error, 2)
	main := s.httpServer(s.Handler)
	go func() { failed <- main.Serve(s.listener) }()
	if s.metrics != nil {
		mux := http.NewServeMux()
		mux.Handle("GET /metrics", s.monitor.Handler())
		metrics := s.httpServer(mux)
		defer metrics.Close()
		go func() { failed <- metrics.Serve(s.metrics) }()
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.config.Log.Info("draining")
	s.Handler.Drain()
	time.Sleep(s.config.DrainDelay)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainPatience)
	defer cancel()
	if main.Shutdown(ctx) != nil {
		s.config.Log.Warn("cutting off the requests that are still in progress")
		return main.Close()
	}
	return nil
}

func (s *Server) httpServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      service.MaxWait + 30*time.Second, // streams extend it as they go
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn),
	}
}

// Close stops all that Start started, the built-in database last.
func (s *Server) Close() {
	for _, stop := range slices.Backward(s.closers) {
		stop()
	}
	s.closers = nil
}
