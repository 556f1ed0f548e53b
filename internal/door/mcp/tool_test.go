package mcp

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAPanicInAToolIsAToolError(t *testing.T) {
	t.Parallel()
	broken := newTool("broken", "", func(*call, struct{}) (any, error) { panic("disk on fire") })
	x := &exchange{r: httptest.NewRequest(http.MethodPost, "/mcp", nil)}
	text, refused := new(handler).call(x, broken, nil, nil)
	if !refused || !strings.Contains(text, `"status":500`) || strings.Contains(text, "fire") {
		t.Errorf("refused=%t with %s", refused, text)
	}
}
