package client

import (
	"context"
	"io"
	"mime"
	"net/http"
	"net/url"

	"aboard/internal/wire"
)

// Upload sends a file, for a post to list. A retry can leave a second copy, which the board drops.
func (c *Client) Upload(ctx context.Context, file wire.NewFile, data *io.SectionReader) (*wire.OneFile, error) {
	query := url.Values{"name": {file.Name}}
	if file.AllowSecret {
		query.Set("allowSecret", "true")
	}
	return Do[wire.OneFile](ctx, c,
		Request{Method: http.MethodPost, Path: Path("files"), Query: query, Raw: data, Safe: true})
}

// Download opens a file. The caller closes its bytes, whose reading fails if they stop short.
// The name is the uploader's text, so check it before using it as a path.
func (c *Client) Download(ctx context.Context, id string) (file wire.File, data io.ReadCloser, err error) {
	r := Request{Method: http.MethodGet, Path: Path("files", id)}
	err = c.retry(ctx, r, func() error {
		res, err := c.send(ctx, r) //nolint:bodyclose // The caller closes it.
		if err != nil {
			return err
		}
		_, disposition, _ := mime.ParseMediaType(res.Header.Get("Content-Disposition")) // Without it there is no name.
		file = wire.File{
			ID: id, Name: disposition["filename"], Size: res.ContentLength, Type: res.Header.Get("Content-Type"),
		}
		data = res.Body
		return nil
	})
	return file, data, err
}
