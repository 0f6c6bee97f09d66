package origin

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

// postTimeout is how long a webhook's receiver has to answer.
const postTimeout = 15 * time.Second

// Post sends JSON, and returns the answer's status, which is a StatusError too unless it is 2xx.
// It follows no redirect. Its errors are fit to show to the user who named the URL.
func (c *Client) Post(ctx context.Context, url string, body []byte, header http.Header) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return 0, errors.New("the URL is malformed")
	}
	req.Header = header
	req.Header.Set("User-Agent", userAgent)
	req.Header.Set("Content-Type", "application/json")
	resp, err := c.http.Transport.RoundTrip(req)
	if err != nil {
		return 0, plain(err)
	}
	defer resp.Body.Close()
	_, _ = io.CopyN(io.Discard, resp.Body, 16<<10) // so that the connection can be used again
	if resp.StatusCode/100 != 2 {
		return resp.StatusCode, StatusError(resp.StatusCode)
	}
	return resp.StatusCode, nil
}
