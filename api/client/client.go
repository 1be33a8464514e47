// Package client calls a model's HTTP API. It needs only the standard library.
//
//	shop := client.Client{URL: "http://shop.team.svc", Token: token}
//	list, err := shop.Recommend(ctx, client.Request{User: "196", N: 5})
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Client calls one model. It is safe for concurrent use, and repeats no request by itself.
type Client struct {
	// URL is the server's address, with a path if a gateway serves it under one.
	URL string
	// Token is the bearer token, if the server asks for one.
	Token string
	// HTTP sends the requests. Default: http.DefaultClient.
	HTTP *http.Client
}

// Recommend lists items for r.User, for r.History, or for both.
func (c Client) Recommend(ctx context.Context, r Request) (List, error) {
	return c.list(ctx, "/v1/recommendations", r)
}

// Rank puts items in order for r.User, for r.History, or for both.
func (c Client) Rank(ctx context.Context, items []string, r Request) (List, error) {
	return call[List](ctx, c, http.MethodPost, "/v1/rank", struct {
		Items []string `json:"items"`
		Request
	}{notNil(items), r})
}

// SimilarItems lists the items that are related to one in the way that r.By says.
func (c Client) SimilarItems(ctx context.Context, item string, r Request) (List, error) {
	return c.list(ctx, "/v1/items/-/similar"+withID(item), r)
}

// Popular lists the items with the most users, less those of r.User.
func (c Client) Popular(ctx context.Context, r Request) (List, error) {
	return c.list(ctx, "/v1/popular", r)
}

// Trending lists the items with the most recent activity, less those of r.User.
func (c Client) Trending(ctx context.Context, r Request) (List, error) {
	return c.list(ctx, "/v1/trending", r)
}

// Search lists the items whose id or title holds the words.
func (c Client) Search(ctx context.Context, words string, r Request) (List, error) {
	return c.list(ctx, "/v1/search?q="+url.QueryEscape(words), r)
}

// SimilarUsers lists a user's nearest users. It needs serving.listUsers.
func (c Client) SimilarUsers(ctx context.Context, user string, r Request) (List, error) {
	return c.list(ctx, "/v1/users/-/similar"+withID(user), r)
}

// Audience lists the users for whom an item scores highest. It needs serving.listUsers.
func (c Client) Audience(ctx context.Context, item string, r Request) (List, error) {
	return c.list(ctx, "/v1/items/-/audience"+withID(item), r)
}

// History lists a user's items. It needs serving.listUsers.
func (c Client) History(ctx context.Context, user string, r Request) (List, error) {
	return c.list(ctx, "/v1/users/-/history"+withID(user), r)
}

// Predict returns the rating that a user would give an item. The arm may be empty.
func (c Client) Predict(ctx context.Context, user, item string, arm Arm) (Prediction, error) {
	query := arm.query()
	query.Set("id", user)
	query.Set("item", item)
	return call[Prediction](ctx, c, http.MethodGet, "/v1/users/-/predictions/-?"+query.Encode(), nil)
}

// Model describes an arm's revision. The arm may be empty.
func (c Client) Model(ctx context.Context, arm Arm) (Model, error) {
	return call[Model](ctx, c, http.MethodGet, "/v1/model?"+arm.query().Encode(), nil)
}

// AddEvents stores all of the events, or none. It needs live.
func (c Client) AddEvents(ctx context.Context, events []Event) (Written, error) {
	return call[Written](ctx, c, http.MethodPost, "/v1/events", map[string][]Event{"events": notNil(events)})
}

// SetItems adds items or changes them. It needs live.
func (c Client) SetItems(ctx context.Context, items []ItemChange) (Written, error) {
	return call[Written](ctx, c, http.MethodPost, "/v1/items", map[string][]ItemChange{"items": notNil(items)})
}

// EraseUser erases what a user has done so far. It needs live.
func (c Client) EraseUser(ctx context.Context, user string) (Written, error) {
	return call[Written](ctx, c, http.MethodDelete, "/v1/users/-"+withID(user), nil)
}

// withID sends an id in the query, since proxies and clients rewrite paths that hold "/" or "..".
func withID(id string) string { return "?id=" + url.QueryEscape(id) }

func notNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// list always posts, since a URL cannot hold thousands of ids.
func (c Client) list(ctx context.Context, path string, r Request) (List, error) {
	return call[List](ctx, c, http.MethodPost, path, r)
}

func call[Reply any](ctx context.Context, c Client, method, path string, body any) (reply Reply, err error) {
	var text []byte
	if body != nil {
		if text, err = json.Marshal(body); err != nil {
			return reply, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path, bytes.NewReader(text))
	if err != nil {
		return reply, err
	}
	request.Header.Set("Content-Type", "application/json")
	if token := strings.TrimSpace(c.Token); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	// Only a body that is read to its end frees the connection for the next request.
	if text, err = io.ReadAll(response.Body); err != nil {
		return reply, err
	}
	if response.StatusCode != http.StatusOK {
		return reply, errorOf(response, text)
	}
	if err := json.Unmarshal(text, &reply); err != nil {
		return reply, fmt.Errorf("the reply from %s is not Kindred's: %w", request.URL.Host, err)
	}
	return reply, nil
}

// Error is a reply with another status than 200.
type Error struct {
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// Parameter names what is wrong in the request, if the server says.
	Parameter string `json:"parameter"`
	// RetryAfter is how long an overloaded server asks the caller to wait, or 0.
	RetryAfter time.Duration `json:"-"`
}

func (e *Error) Error() string {
	return fmt.Sprintf("%d %s: %s", e.Status, http.StatusText(e.Status), e.Detail)
}

func errorOf(response *http.Response, body []byte) *Error {
	e := &Error{}
	if json.Unmarshal(body, e) != nil || e.Detail == "" {
		e.Detail = fmt.Sprintf("%.200s", bytes.TrimSpace(body)) // A proxy has answered.
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // Without the header it is 0.
	e.Status, e.RetryAfter = response.StatusCode, time.Duration(seconds)*time.Second
	return e
}
