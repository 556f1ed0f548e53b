package main

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// rawClient is a minimal HTTP/1.1 client with one connection. The benchmark shares its cores with the server, and an
// http.Client would use as much CPU as some of the servers do.
type rawClient struct {
	addr    string
	headers string
	conn    net.Conn
	in      *bufio.Reader
	request []byte
	answer  bytes.Buffer
}

// refusal is an answer that is not a success.
type refusal struct {
	status int
	body   string
}

func (r *refusal) Error() string { return fmt.Sprintf("refused with %d: %.400s", r.status, r.body) }

func (b *bench) newRawClient(to *process, headers ...string) *rawClient {
	all := append([]string{"Host: " + to.addr, "Content-Type: application/json"}, headers...)
	raw := &rawClient{addr: to.addr, headers: strings.Join(all, "\r\n")}
	b.cleanup(raw.close)
	return raw
}

func (raw *rawClient) close() {
	if raw.conn != nil {
		_ = raw.conn.Close()
		raw.conn = nil
	}
}

// become makes the next requests as another agent or hand, on the same connection.
func (raw *rawClient) become(a agent) {
	raw.headers = strings.Join(append(a.headers(), "Host: "+raw.addr), "\r\n")
}

func (raw *rawClient) connect() (err error) {
	if raw.conn == nil {
		if raw.conn, err = net.DialTimeout("tcp", raw.addr, timeout); err == nil {
			raw.in = bufio.NewReader(raw.conn)
		}
	}
	return err
}

// send takes a route such as "GET /v1/whoami". The first one opens the connection.
func (raw *rawClient) send(route string, body []byte) (err error) {
	if err := raw.connect(); err != nil {
		return err
	}
	r := raw.request[:0]
	r = append(r, route...)
	r = append(append(r, " HTTP/1.1\r\n"...), raw.headers...)
	r = strconv.AppendInt(append(r, "\r\nContent-Length: "...), int64(len(body)), 10)
	raw.request = append(append(r, "\r\n\r\n"...), body...)
	if err := raw.conn.SetDeadline(time.Now().Add(timeout)); err != nil {
		return err
	}
	_, err = raw.conn.Write(raw.request)
	return err
}

// receive reads a response into raw.answer. It must be a success whose body contains want.
func (raw *rawClient) receive(want string) error {
	res, err := http.ReadResponse(raw.in, nil)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	raw.answer.Reset()
	if _, err := raw.answer.ReadFrom(res.Body); err != nil {
		return err
	}
	if res.Close {
		raw.close()
	}
	if res.StatusCode >= http.StatusMultipleChoices {
		return &refusal{res.StatusCode, raw.answer.String()}
	}
	if !bytes.Contains(raw.answer.Bytes(), []byte(want)) {
		return fmt.Errorf("want an answer with %s, got %.400s", want, raw.answer.Bytes())
	}
	return nil
}

// call sends a request, and times it to the end of its answer.
func (raw *rawClient) call(route string, body []byte, want string) (time.Duration, error) {
	began := time.Now()
	err := raw.send(route, body)
	if err == nil {
		err = raw.receive(want)
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", route, err)
	}
	return time.Since(began), nil
}
