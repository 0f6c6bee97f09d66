package server

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"time"

	"github.com/skillregistry/skill-registry/internal/origin"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
)

// Config holds the flags of "registry serve".
type Config struct {
	Addr            string
	DatabaseURL     string
	DataDir         string
	PublicURL       string
	Edition         string
	Demo            bool
	AdminToken      string
	RateLimit       float64
	RateBurst       int
	MaxRequests     int
	AccountQuota    int64
	TrustedProxies  []string
	TLSCert, TLSKey string
	MetricsAddr     string
	OIDCIssuers     []string
	OIDCAudiences   []string
	AllowOutbound   []string
	DrainDelay      time.Duration

	Log *slog.Logger
	// Outside, if set, replaces the way to other sites. Tests point it at servers of their own.
	Outside *origin.Client
}

// Defaults returns the configuration of a registry that was given no flag.
func Defaults() Config {
	return Config{
		Addr: "127.0.0.1:8080", Edition: string(skill.Standard), RateLimit: 200, RateBurst: 5000,
		MaxRequests: 1024, AccountQuota: policy.DefaultAccountQuota, Log: slog.Default(),
	}
}

func (c *Config) check() error {
	_, _, err := net.SplitHostPort(c.Addr)
	switch {
	case err != nil:
		return fmt.Errorf("--addr must be host:port, such as 127.0.0.1:8080: %w", err)
	case !c.onLoopback() && c.DatabaseURL == "" && c.DataDir == "":
		return errors.New("off loopback, give --database-url or --data-dir, so that a lost variable can't start an empty registry")
	case !(c.RateLimit >= 0) || c.AccountQuota < 0 || c.DrainDelay < 0:
		return errors.New("--rate-limit, --account-quota and --drain-delay can't be negative")
	case c.RateBurst < 1 || c.MaxRequests < 1:
		return errors.New("--rate-burst and --max-requests must be at least 1")
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key go together")
	}
	return nil
}

func (c *Config) onLoopback() bool {
	host, _, _ := net.SplitHostPort(c.Addr)
	addr, _ := netip.ParseAddr(host)
	return host == "localhost" || addr.IsLoopback()
}
