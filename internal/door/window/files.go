package window

import (
	"fmt"
	"net/http"
	"strconv"

	"aboard/internal/door"
	"aboard/internal/wire"
)

// attachment is a file of a message.
type attachment struct {
	wire.File
	// URL names the board, since neither a link nor an image can send a header.
	URL string
}

func (r *reader) attachments(files []wire.File) (list []attachment) {
	for _, f := range files {
		list = append(list, attachment{f, "/v1/files/" + f.ID + "?board=" + r.boardID})
	}
	return list
}

// FileLimits lets the composer refuse a file before it has sent all of it.
func (*channelView) FileLimits() map[string]any {
	return object("Count", wire.MaxFiles, "Bytes", wire.MaxFileBytes)
}

func fileSize(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return count(int(bytes), "byte")
	case bytes < 1<<20:
		return fmt.Sprintf("%d KiB", (bytes+1<<9)>>10)
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

// filePart is some lines of a text file.
type filePart struct {
	Lines []fileLine
	// Next is the address of the part that follows, or "" at the end, and Left is how many bytes follow.
	Next string
	Left int64
}

// fileText renders a part of a text file, for a message in which it has been unfolded.
func (win *window) fileText(w http.ResponseWriter, r *http.Request) {
	var text *wire.FileText
	offset, _ := strconv.ParseInt(r.URL.Query().Get("offset"), 10, 64)
	caller, err := win.authenticate(r)
	if err == nil {
		err = door.ReserveList(r, caller.ActorID)
	}
	if err == nil {
		text, err = win.services.Files.Text(r.Context(), caller, r.PathValue("id"), offset)
	}
	if err != nil {
		door.WriteProblem(w, r, err)
		return
	}
	// A later part may have nothing that shows it to be a diff, so its address says so.
	as := r.URL.Query().Get("as")
	if as == "" {
		as = formatOf(text.File.Name, text.Text)
	}
	part := filePart{Lines: fileLines(text.Text, as, offset > 0)}
	if text.More {
		part.Next = fmt.Sprintf("/part/file/%s?offset=%d&as=%s", text.File.ID, text.Next, as)
		part.Left = text.File.Size - text.Next
	}
	win.write(w, r, http.StatusOK, "file-part", part)
}
