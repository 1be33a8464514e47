package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

func (d *demo) withoutCluster(ctx context.Context) error {
	log, err := os.MkdirTemp("", "kindred-live-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(log)
	args := []string{"run", d.dataset, "--live", log, "--list-users"}
	for _, s := range d.settings {
		args = append(args, "--"+s.name, s.value)
	}
	if d.catalog != "" {
		args = append(args, "--catalog", d.catalog)
		if d.encoding != "" {
			args = append(args, "--catalog-encoding", d.encoding)
		}
	}
	if d.encoding != "" {
		args = append(args, "--encoding", d.encoding)
	}
	fmt.Printf("\n$ %s %s\n", d.kindred, strings.Join(args, " "))

	server := exec.CommandContext(ctx, d.kindred, append(args, "--listen", "127.0.0.1:0")...)
	messages, err := server.StderrPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	for lines := bufio.NewScanner(messages); lines.Scan(); {
		fmt.Fprintln(os.Stderr, lines.Text())
		if _, url, ok := strings.Cut(lines.Text(), " at "); ok && strings.HasPrefix(lines.Text(), "serving ") {
			defer server.Process.Kill() //nolint:errcheck // It fails only if the server has ended.
			return d.show(ctx, api{url: strings.TrimSuffix(url, "/")})
		}
	}
	return fmt.Errorf("kindred run: %w", server.Wait())
}
