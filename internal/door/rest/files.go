package rest

import (
	"mime"
	"net/http"
	"strconv"
	"strings"

	"aboard/internal/door"
	"aboard/internal/fault"
	"aboard/internal/file"
	"aboard/internal/wire"
)

const octetStream = "application/octet-stream"

type downloadQuery struct {
	Board string `query:"board" doc:"Picks among a person's boards, where no header can be sent."`
}

func (a *api) files() {
	route(a, op{
		Route: "POST /v1/files", ID: "uploadFile", Summary: "Upload a file of up to 10 MiB, for a post to list",
		Status: http.StatusCreated, RawBody: true,
	}, a.upload)

	rawRoute(a, op{Route: "GET /v1/files/{id}", ID: "getFile", Summary: "Give a file's bytes", Media: octetStream},
		a.download)
}

func (a *api) upload(c *call, in wire.NewFile) (*wire.OneFile, error) {
	if c.r.ContentLength > wire.MaxFileBytes {
		return nil, file.ErrTooLarge()
	}
	if strings.HasPrefix(c.r.Header.Get("Content-Type"), "multipart/") {
		return nil, fault.New(fault.BadRequest, "Send the file's bytes as the body, and not a form: "+
			"with curl, --data-binary @PATH.")
	}
	body, release, err := door.StreamBody(c.w, c.r)
	if err != nil {
		return nil, err
	}
	defer release()
	return a.services.Files.Upload(c.ctx, c.Caller, in, body)
}

func (a *api) download(c *call, _ downloadQuery) error {
	if err := door.ReserveList(c.r, c.ActorID); err != nil {
		return err
	}
	door.WriteInParts(c.r)
	begun := false
	err := a.services.Files.Download(c.ctx, c.Caller, c.path("id"), func(f wire.File, part []byte) error {
		if !begun {
			begun = true
			setFileHeaders(c.w.Header(), f)
		}
		_, err := c.w.Write(part)
		return err
	})
	if err != nil && begun {
		door.Abort(c.r, err)
	}
	return err
}

// setFileHeaders keeps a browser from running a file, whatever is in it. An img element can still show a picture.
func setFileHeaders(h http.Header, f wire.File) {
	if !f.IsText() && !f.IsImage() {
		f.Type = octetStream
	}
	h.Set("Content-Type", f.Type)
	h.Set("Content-Length", strconv.FormatInt(f.Size, 10))
	h.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": f.Name}))
	h.Set("Content-Security-Policy", "default-src 'none'; sandbox")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
}
