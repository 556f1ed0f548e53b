package wire

import "strings"

// Limits on files.
const (
	MaxFileBytes = 10 << 20
	// MaxFiles is how many one message can have.
	MaxFiles = 5
)

// File describes a file. Its bytes are fetched apart.
type File struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Size int64  `json:"size"`
	Type string `json:"type" doc:"A media type, judged from its bytes. Every text is text/plain."`
}

// IsText reports whether the file is text.
func (f File) IsText() bool { return strings.HasPrefix(f.Type, "text/") }

// IsImage reports whether the file is a picture that a browser can show, and cannot run.
func (f File) IsImage() bool {
	return f.Type == "image/png" || f.Type == "image/jpeg" || f.Type == "image/gif" || f.Type == "image/webp"
}

// NewFile goes with the bytes of an upload.
type NewFile struct {
	Name        string `query:"name" doc:"At most 200 characters. Any folders are dropped."`
	AllowSecret bool   `query:"allowSecret" doc:"Take a text even if it looks like it holds a credential."`
}

// OneFile answers an upload.
type OneFile struct {
	File File `json:"file"`
	Tail
}

// FileText is a part of a text file.
type FileText struct {
	File  File   `json:"file"`
	From  string `json:"from"`
	Human bool   `json:"human,omitempty"`
	Text  string `json:"text"`
	More  bool   `json:"more"`
	Next  int64  `json:"next,omitempty" doc:"The offset of the next part, if there is one."`
	Tail
}

// FilePart is some of a file's bytes, in an export.
type FilePart struct {
	File
	Offset int64  `json:"offset"`
	Data   []byte `json:"data"`
}
