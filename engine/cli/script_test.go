package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/engine/store/storetest"
	"kindred.dev/kindred/hack/sample"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"kindred": func() { os.Exit(Main("dev")) }})
}

// TestScripts runs each file of testdata/script in a folder of its own, which
// starts with these files. The commands beyond testscript's own are below.
func TestScripts(t *testing.T) {
	files := map[string]string{
		// By Jaccard, x and y have 0.5, and x and z 0.25.
		"tiny.csv":    "user,item\na,x\nb,x\nb,y\nc,x\nc,y\nd,x\nd,z\ne,w\n",
		"ratings.csv": string(sample.Ratings(1, 600)),
		"catalog.csv": string(sample.Catalog()),
	}
	source, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("SOURCE", source)
			env.Setenv("KINDRED_DELTALAKE", os.Getenv("KINDRED_DELTALAKE"))
			env.Values[testKey{}] = env.T()
			for name, content := range files {
				if err := os.WriteFile(filepath.Join(env.WorkDir, name), []byte(content), 0o600); err != nil {
					return err
				}
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": expectStatus,
			"field":  expectField,
			"keep":   keepMatch,
			"s3":     bucketCommand,
			"damage": damageFile,
			"await":  awaitServer,
			"http":   request,
		},
	})
}

type testKey struct{}

// status N PROGRAM ARG... runs a program that must exit with N.
func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("want exit status %s, got %v", args[0], err)
	}
}

// [!] field FILE PATH REGEXP matches a whole value in the first line of JSON in
// a file or in stdout. PATH is such as seconds.read or exports.0.
func expectField(ts *testscript.TestScript, negated bool, args []string) {
	var value any
	decoder := json.NewDecoder(strings.NewReader(ts.ReadFile(args[0])))
	decoder.UseNumber()
	ts.Check(decoder.Decode(&value))
	for key := range strings.SplitSeq(args[1], ".") {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		value = object[key]
		if i, err := strconv.Atoi(key); err == nil && i < len(list) {
			value = list[i]
		}
	}
	if matches := value != nil && regexp.MustCompile("^(?:"+args[2]+")$").MatchString(fmt.Sprint(value)); matches == negated {
		ts.Fatalf("%s is %v", args[1], value)
	}
}

// keep NAME FILE REGEXP sets a variable to the first group that matches in a file or in stdout.
func keepMatch(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[2]).FindStringSubmatch(ts.ReadFile(args[1]))
	if match == nil {
		ts.Fatalf("%s has no match for %s", args[1], args[2])
	}
	ts.Setenv(args[0], match[1])
}

// damage PATTERN flips a bit in the one file that matches.
func damageFile(ts *testscript.TestScript, _ bool, args []string) {
	names, err := filepath.Glob(ts.MkAbs(args[0]))
	if err != nil || len(names) != 1 {
		ts.Fatalf("%s matches %q: %v", args[0], names, err)
	}
	content := []byte(ts.ReadFile(names[0]))
	content[len(content)/2] ^= 1
	ts.Check(os.WriteFile(names[0], content, 0o600))
}

// s3 (fake | minio) starts a store with the bucket "data", and sets the AWS variables.
// s3 put FILE KEY, s3 rm KEY and s3 ls then act on that bucket.
func bucketCommand(ts *testscript.TestScript, _ bool, args []string) {
	t := ts.Value(testKey{}).(testing.TB)
	config := storetest.Config(ts.Getenv("AWS_ENDPOINT_URL"))
	switch args[0] {
	case "fake":
		config = storetest.Serve(t, storetest.Handler(t))
	case "minio":
		config = storetest.MinIO(t)
	}
	bucket, err := store.At("s3://"+storetest.Bucket, config)
	ts.Check(err)
	switch args[0] {
	case "fake", "minio":
		ts.Setenv("AWS_ENDPOINT_URL", config.Endpoint)
		ts.Setenv("AWS_ACCESS_KEY_ID", config.AccessKeyID)
		ts.Setenv("AWS_SECRET_ACCESS_KEY", config.SecretAccessKey)
	case "put":
		ts.Check(bucket.Put(t.Context(), args[2], strings.NewReader(ts.ReadFile(args[1]))))
	case "rm":
		ts.Check(bucket.Delete(t.Context(), args[1]))
	case "ls":
		objects, err := bucket.List(t.Context())
		ts.Check(err)
		out := ts.Stdout()
		for _, object := range objects {
			fmt.Fprintln(out, object.Key)
		}
	default:
		ts.Fatalf("unknown s3 command %q", args[0])
	}
}
