package cli

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// eventually tries until it succeeds, however slow the machine is.
func eventually(try func() bool) bool {
	for deadline := time.Now().Add(2 * time.Minute); !try(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// await LOG waits until a server names its port in a file, and sets $URL.
func awaitServer(ts *testscript.TestScript, _ bool, args []string) {
	ending := regexp.MustCompile(`(?m)^kindred: |^serving .*:(\d+)/\n`)
	var log []byte
	var match [][]byte
	eventually(func() bool {
		log, _ = os.ReadFile(ts.MkAbs(args[0])) // it may not exist yet
		match = ending.FindSubmatch(log)
		return match != nil
	})
	if match == nil || match[1] == nil {
		ts.Fatalf("the server did not start: %s", log)
	}
	ts.Setenv("URL", "http://127.0.0.1:"+string(match[1]))
}

// http [-eventually | -delete] STATUS PATH [BODY] asks the server at $URL with $TOKEN, and prints the reply.
func request(ts *testscript.TestScript, _ bool, args []string) {
	patient, method := args[0] == "-eventually", http.MethodGet
	if args[0] == "-delete" {
		method = http.MethodDelete
	}
	if strings.HasPrefix(args[0], "-") {
		args = args[1:]
	}
	if len(args) > 2 {
		method = http.MethodPost
	}
	var status string
	var reply []byte
	eventually(func() bool {
		r, err := http.NewRequest(method, ts.Getenv("URL")+args[1], strings.NewReader(strings.Join(args[2:], "")))
		ts.Check(err)
		r.Header.Set("Authorization", "Bearer "+ts.Getenv("TOKEN"))
		response, err := http.DefaultClient.Do(r)
		ts.Check(err)
		defer response.Body.Close()
		reply, err = io.ReadAll(response.Body)
		ts.Check(err)
		status = strconv.Itoa(response.StatusCode)
		return status == args[0] || !patient
	})
	if status != args[0] {
		ts.Fatalf("status %s: %s", status, reply)
	}
	_, err := ts.Stdout().Write(reply)
	ts.Check(err)
}
