package server

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"kindred.dev/kindred/api/client" //nolint:depguard // The client needs only the standard library.
	"kindred.dev/kindred/engine/matrix"
)

func TestGoClient(t *testing.T) {
	tokens, _ := NewTokens("secret")
	s := shop(t, matrix.ItemMode, Options{Tokens: tokens, ListUsers: true, Live: replica(t, t.TempDir())})
	listening := httptest.NewServer(s)
	defer listening.Close()
	c, ctx := client.Client{URL: listening.URL, Token: "secret\n"}, t.Context()
	ids := func(list client.List, err error) string {
		t.Helper()
		if err != nil || list.Revision != "r1" {
			t.Fatalf("%v, %v", list, err)
		}
		var ids []string
		for _, result := range list.Items {
			ids = append(ids, result.ID)
		}
		return strings.Join(ids, " ")
	}
	accepted := func(written client.Written, err error) {
		t.Helper()
		if err != nil || written.Accepted != 1 {
			t.Fatalf("%v, %v", written, err)
		}
	}
	personal := client.Request{User: "a", Fallback: new(false)}
	basket := client.Request{History: []client.Interaction{{Item: "z", Value: new(1.0), Time: time.Now()}}, N: 1, Arm: client.Canary, Key: "session"}
	for i, pair := range [][2]string{
		{ids(c.Recommend(ctx, personal)), "y z"},
		{ids(c.Recommend(ctx, basket)), "x"},
		{ids(c.Recommend(ctx, client.Request{User: "a", Only: []string{}})), ""},
		{ids(c.Recommend(ctx, client.Request{User: "a", Filter: []string{"brand:bolt"}})), "z"},
		{ids(c.Rank(ctx, []string{"z", "y"}, personal)), "y z"},
		{ids(c.Rank(ctx, nil, personal)), ""},
		{ids(c.SimilarItems(ctx, "x", client.Request{By: "together", Exclude: []string{"y"}})), "z"},
		{ids(c.Popular(ctx, client.Request{N: 1, Offset: 1})), "y"},
		{ids(c.Trending(ctx, client.Request{N: 1})), "z"},
		{ids(c.Search(ctx, "café", client.Request{})), "y"},
		{ids(c.SimilarUsers(ctx, "b", client.Request{N: 1})), "c"},
		{ids(c.Audience(ctx, "y", client.Request{N: 1})), "a"},
		{ids(c.History(ctx, "e", client.Request{})), "w"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("list %d is %q, not %q", i, pair[0], pair[1])
		}
	}
	list, err := c.Recommend(ctx, client.Request{User: "a", Explain: true, Fields: []string{"*"}})
	if err != nil || list.Items[0].Attributes["brand"][0] != "acme" || list.Items[0].Explanation.Because[0].Title != "Kettle" {
		t.Errorf("%+v, %v", list, err)
	}
	if p, err := c.Predict(ctx, "../a b", "y", client.Pinned); err != nil || p.User != "../a b" || p.Item != "y" {
		t.Errorf("%+v, %v", p, err)
	}
	if m, err := c.Model(ctx, ""); err != nil || m.Users != 5 || m.Evaluation.Metrics["ndcg@10"] != 0.5 || !m.Live || m.Canary != nil {
		t.Errorf("%+v, %v", m, err)
	}

	personal.User = "a/.."
	accepted(c.AddEvents(ctx, []client.Event{{User: personal.User, Interaction: client.Interaction{Item: "x"}, ID: "1"}}))
	accepted(c.SetItems(ctx, []client.ItemChange{{ID: "y", Available: new(false)}}))
	before := ids(c.Recommend(ctx, personal))
	accepted(c.EraseUser(ctx, personal.User))
	if after := ids(c.Recommend(ctx, personal)); before != "z" || after != "" {
		t.Errorf("the new user got %q, and %q once erased", before, after)
	}

	_, err = c.Popular(ctx, client.Request{N: -1})
	if e, ok := errors.AsType[*client.Error](err); !ok || e.Status != http.StatusBadRequest || e.Parameter != "n" {
		t.Errorf("a bad n gave %v", err)
	}
}
