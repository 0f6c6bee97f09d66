package main

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/skillregistry/skill-registry/internal/localpg"
)

// distantDatabase reads from a second replica, whose round trips to the database take 20 ms.
func (r *rig) distantDatabase(ctx context.Context) error {
	const roundTrip = 20 * time.Millisecond
	database, err := localpg.URL(r.dataDir())
	if err != nil {
		return err
	}
	config, err := pgconn.ParseConfig(database)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	go func() {
		network, address := pgconn.NetworkAddress(config.Host, config.Port)
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			if far, err := new(net.Dialer).DialContext(ctx, network, address); err == nil {
				go delay(near, far, roundTrip/2)
				go delay(far, near, roundTrip/2)
			}
		}
	}()
	through := url.URL{
		Scheme: "postgres", User: url.UserPassword(config.User, config.Password), Host: listener.Addr().String(), Path: config.Database,
	}
	distant, err := r.start(ctx, r.program, "serve", "--rate-limit", "0", "--database-url", through.String()+"?sslmode=disable", "--addr")
	defer distant.stop()
	if err != nil {
		return err
	}
	// Other readers keep a confirmation in flight at all times, which is the dearer case.
	one := func(ctx context.Context) error {
		return call(ctx, "GET", distant.url+"/skills/"+r.nth("", 0).id, "", "", nil)
	}
	get := beside(4, func(ctx context.Context, _ int) error { return one(ctx) }, r.latency(7*time.Millisecond, one))
	name := fmt.Sprintf("a get with the database %s away, beside a publisher, against none", roundTrip)
	return r.printRows(ctx, []row{{name, r.publishing(50, get), get}}, times)
}

// delay passes bytes on after some time, without holding up those behind them.
func delay(from, to net.Conn, by time.Duration) {
	type packet struct {
		bytes []byte
		due   time.Time
	}
	line := make(chan packet, 1024)
	go func() {
		defer to.Close()
		for p := range line {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.bytes) // the reader on that side will see the end too
		}
	}()
	defer close(line)
	for {
		buf := make([]byte, 32<<10)
		n, err := from.Read(buf)
		if line <- (packet{buf[:n], time.Now().Add(by)}); err != nil {
			return
		}
	}
}
