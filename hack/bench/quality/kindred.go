package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// result is what evaluate and tune print, and the CPU-seconds that they took.
type result struct {
	Metrics, Popularity map[string]float64
	Spec                json.RawMessage
	seconds             float64
}

// kindred runs the command with the words of a line, and then some more arguments.
func kindred(ctx context.Context, line string, args ...string) (r result, err error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, *program, slices.Concat(strings.Fields(line), args, []string{"--quiet", "-o", "json"})...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return r, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	r.seconds = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	err = json.Unmarshal(output, &r)
	return r, err
}

// model is a built model, and how to evaluate its settings on the same data.
type model struct {
	folder  string
	args    []string
	seconds float64
}

// build makes a model of a part of a data set, in place of the last one.
func (d dataSet) build(ctx context.Context, train file, flags string) (model, error) {
	path, err := train.write("train")
	m := model{folder: filepath.Join(scratch, "model"), args: append(strings.Fields(d.flags+" "+flags), path)}
	if err := cmp.Or(err, os.RemoveAll(m.folder)); err != nil {
		return m, err
	}
	if d.catalog != "" {
		m.args = append(m.args, "--catalog", filepath.Join(data, d.catalog))
	}
	r, err := kindred(ctx, "build", append([]string{"--out", m.folder}, m.args...)...)
	m.seconds = r.seconds
	return m, err
}

// evaluate returns the metrics that the command gives the model's settings on a test set.
func (m model) evaluate(ctx context.Context, test file, flags string) (map[string]float64, error) {
	path, err := test.write("test")
	if err != nil {
		return nil, err
	}
	r, err := kindred(ctx, "evaluate --metrics ndcg,hitrate,mrr "+flags, append([]string{"--test", path}, m.args...)...)
	return r.Metrics, err
}

// agree requires evaluate's figure to be within 3% of the served one, and formats it.
func agree(name string, evaluated, served float64) string {
	require(math.Abs(evaluated-served) <= 0.03*served, "%s: evaluate has %.4f, and the served lists %.4f", name, evaluated, served)
	return fmt.Sprintf("%.4f", evaluated)
}

// answer serves the model, and fetches each question's list.
func (m model) answer(ctx context.Context, questions []question) ([][]string, error) {
	cmd := exec.CommandContext(ctx, *program, "serve", m.folder, "--listen", "127.0.0.1:0", "--no-auth")
	log, err := cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	line, _ := bufio.NewReader(log).ReadString('\n')
	_, address, started := strings.Cut(strings.TrimSpace(line), " at ")
	if !started {
		return nil, fmt.Errorf("the server did not start: %s", line)
	}
	lists := make([][]string, len(questions))
	for i, q := range questions {
		if lists[i], err = fetch(address+"v1/recommendations", q); err != nil {
			return nil, err
		}
	}
	return lists, nil
}

func fetch(url string, q question) (list []string, err error) {
	body, err := json.Marshal(q)
	if err != nil {
		return nil, err
	}
	response, err := http.Post(url, "application/json", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", url, body)
	}
	var reply struct{ Items []struct{ ID string } }
	err = json.Unmarshal(body, &reply)
	for _, item := range reply.Items {
		list = append(list, item.ID)
	}
	return list, err
}
