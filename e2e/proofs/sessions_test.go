//go:build unix

package proofs

import (
	"net/http"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

func TestAPersonCanEndASessionThatLeaked(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	member, leaked, unused := b.Invite("bo", "member"), b.SignIn("", ""), boardtest.Code(b.Link("", ""))
	stream := leaked.Stream("")

	logout := command(t, "logout", "--others")
	logout.Env = append(logout.Env, "ABOARD_URL="+b.URL(), "ABOARD_TOKEN="+b.Owner.Token)
	check(t, logout.Run())

	stream.Rest()
	leaked.Get("/v1/whoami").Refused(http.StatusUnauthorized, fault.Unauthorized)
	b.Bearer("").Do("POST /v1/auth/verify", wire.Verify{Code: unused}).
		Refused(http.StatusUnauthorized, fault.Unauthorized)
	b.Owner.Whoami()
	member.Whoami()
}
