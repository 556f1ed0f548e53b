package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// shortList is the result of tools/list without the hints that only repeat the protocol's defaults.
// The SDK always writes those, and they would take a tenth of the tools' budget.
type shortList struct {
	*sdk.ListToolsResult
	Tools []shortTool `json:"tools"`
}

type shortTool struct {
	*sdk.Tool
	Annotations shortHints `json:"annotations"`
}

type shortHints struct {
	Destructive *bool `json:"destructiveHint,omitempty"`
	OpenWorld   *bool `json:"openWorldHint,omitempty"`
	ReadOnly    bool  `json:"readOnlyHint,omitempty"`
}

// shortenList is SDK middleware that gives that result.
func shortenList(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, req)
		list, ok := result.(*sdk.ListToolsResult)
		if !ok || err != nil {
			return result, err
		}
		return &shortList{list, mapSlice(list.Tools, func(t *sdk.Tool) shortTool {
			hints := t.Annotations
			return shortTool{t, shortHints{hints.DestructiveHint, hints.OpenWorldHint, hints.ReadOnlyHint}}
		})}, nil
	}
}
