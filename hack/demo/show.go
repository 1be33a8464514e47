package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/table"
)

type api struct{ url, token string }

type result struct {
	ID, Title, Source string
	Score             float64
}

// name quotes what a terminal would not show as text.
func (r result) name() string { return strings.Trim(fmt.Sprintf("%q", cmp.Or(r.Title, r.ID)), `"`) }

// show prints the recommendations for a few users.
func (d *demo) show(ctx context.Context, service api) error {
	popular, err := service.listWithRetry(ctx, "/v1/popular?n=1")
	if err != nil {
		return err
	}
	if d.users == nil {
		audience, err := service.list(ctx, "/v1/items/"+url.PathEscape(popular[0].ID)+"/audience?n=2&repeats=true")
		if err != nil {
			return err
		}
		d.users = d.firstUser(ctx)
		for _, user := range audience {
			if !slices.Contains(d.users, user.ID) {
				d.users = append(d.users, user.ID)
			}
		}
	}
	var paths []string
	for _, user := range d.users {
		paths = append(paths, "/v1/users/"+url.PathEscape(user)+"/recommendations?n=5")
	}
	for _, path := range append(paths, d.tour...) {
		if _, err := service.print(ctx, path); err != nil {
			return err
		}
	}
	return showClick(ctx, service)
}

// showClick prints a new visitor's list before and after a click on its last item.
func showClick(ctx context.Context, service api) error {
	const path = "/v1/users/new-visitor/recommendations?n=5"
	fmt.Println("\nA new visitor's click changes their list at once, with no build.")
	before, err := service.print(ctx, path)
	if err != nil || len(before) == 0 {
		return err
	}
	item, _ := json.Marshal(before[len(before)-1].ID) // it is text
	body := fmt.Sprintf(`{"events": [{"user": "new-visitor", "item": %s}]}`, item)
	fmt.Printf("\nPOST %s/v1/events %s\n", service.url, body)
	if _, err := service.send(ctx, http.MethodPost, "/v1/events", body); err != nil {
		return err
	}
	_, err = service.print(ctx, path)
	return err
}

func (a api) print(ctx context.Context, path string) ([]result, error) {
	path += "&fields=*"
	items, err := a.list(ctx, path)
	if err != nil {
		return nil, err
	}
	fmt.Printf("\nGET %s%s\n", a.url, path)
	for _, item := range items {
		fmt.Printf("  %10.4g  %-10s  %s\n", item.Score, item.Source, item.name())
	}
	return items, nil
}

// firstUser returns the user of the first row, whom a reader of the file would
// look for, or nothing unless the data is one file of text.
func (d *demo) firstUser(ctx context.Context) []string {
	file, err := os.Open(d.dataset)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 64<<10))
	lines := table.Bytes(d.dataset, head[:bytes.LastIndexByte(head, '\n')+1])
	pairs, err := dataset.ReadPairs(ctx, []dataset.File{lines}, dataset.Options{})
	if err != nil || len(pairs) == 0 {
		return nil
	}
	return []string{pairs[0].User}
}

// listWithRetry is for the first request: a node's routes to a Service may lag behind Ready.
func (a api) listWithRetry(ctx context.Context, path string) (items []result, err error) {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		if items, err = a.list(ctx, path); err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return items, err
		}
	}
}

func (a api) list(ctx context.Context, path string) ([]result, error) {
	return a.send(ctx, http.MethodGet, path, "")
}

// send returns the items of the reply, if it has any.
func (a api) send(ctx context.Context, method, path, body string) ([]result, error) {
	request, err := http.NewRequestWithContext(ctx, method, a.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	if a.token != "" {
		request.Header.Set("Authorization", "Bearer "+a.token)
	}
	response, err := (&http.Client{Timeout: 10 * time.Second}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		problem, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("%s %s: %s", method, path, problem)
	}
	var reply struct{ Items []result }
	err = json.NewDecoder(response.Body).Decode(&reply)
	return reply.Items, err
}
