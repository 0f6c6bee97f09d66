package localpg

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	superuser = "registry"
	// database is the one that initdb makes, so creating a cluster is one step.
	database = "postgres"

	socketPort = "5432"
	socketFile = ".s.PGSQL." + socketPort
	// maxSocketPath is macOS's limit, which is the lowest.
	maxSocketPath = 103
	// TMPDIR is no use for a short path: it is often long, or private to root.
	spareSocketParent = "/tmp"
	spareSocketPrefix = appName + "-socket-"

	connectTimeout = 5 * time.Second
)

// endpoint is where PostgreSQL listens: in a private folder, or on loopback with a password.
type endpoint struct {
	host, port, password string
}

func (c *cluster) newEndpoint(ctx context.Context, loopback bool) (*endpoint, error) {
	if loopback {
		return c.loopbackEndpoint(ctx)
	}
	dir := c.path(socketName)
	var err error
	// To clients, a comma separates two hosts.
	if len(filepath.Join(dir, socketFile)) > maxSocketPath || strings.Contains(dir, ",") {
		dir, err = os.MkdirTemp(spareSocketParent, spareSocketPrefix)
	} else if err = os.MkdirAll(dir, 0o700); err == nil {
		err = os.Chmod(dir, 0o700) //nolint:gosec // a folder
	}
	if err != nil {
		return nil, err
	}
	return &endpoint{host: dir, port: socketPort}, c.account.give(dir)
}

func (c *cluster) loopbackEndpoint(ctx context.Context) (*endpoint, error) {
	password, err := c.password()
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	host, port, err := net.SplitHostPort(listener.Addr().String())
	return &endpoint{host: host, port: port, password: password}, err
}

// password returns the cluster's password, or a new one if there is no cluster yet.
func (c *cluster) password() (string, error) {
	path := c.path(passwordName)
	if _, err := os.Stat(c.path(dataName)); err == nil {
		password, err := os.ReadFile(path)
		return string(password), err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}
	password := rand.Text()
	_, err = f.WriteString(password)
	return password, errors.Join(err, f.Sync(), f.Close(), c.account.give(path))
}

// listenSettings make PostgreSQL listen at the endpoint and nowhere else.
func (c *cluster) listenSettings() map[string]string {
	e := c.endpoint
	if e.password != "" {
		return map[string]string{"port": e.port, "listen_addresses": e.host, "unix_socket_directories": ""}
	}
	return map[string]string{
		"port":                    e.port,
		"listen_addresses":        "",
		"unix_socket_directories": `"` + strings.ReplaceAll(c.childPath(e.host), `"`, `""`) + `"`,
		"unix_socket_permissions": "0700",
	}
}

func (e *endpoint) url() string {
	if e.password != "" {
		return fmt.Sprintf("postgres://%s:%s@%s/%s?sslmode=disable", superuser, e.password, net.JoinHostPort(e.host, e.port), database)
	}
	host := strings.ReplaceAll(url.QueryEscape(e.host), "+", "%20") // libpq reads + as itself
	return fmt.Sprintf("postgres://%s@/%s?host=%s&port=%s&sslmode=disable", superuser, database, host, e.port)
}

// release removes a spare socket folder. One that isn't empty is left to the system.
func (e *endpoint) release() {
	if strings.HasPrefix(e.host, filepath.Join(spareSocketParent, spareSocketPrefix)) {
		_ = os.Remove(e.host)
	}
}

// ping connects once.
func ping(ctx context.Context, url string) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

// busy reports whether a failed ping reached a server that is starting,
// stopping, full or frozen, as opposed to none or someone else's.
func busy(err error) bool {
	const cannotConnectNow, tooManyConnections = "57P03", "53300"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code == cannotConnectNow || refusal.Code == tooManyConnections
	}
	return errors.Is(err, context.DeadlineExceeded)
}
