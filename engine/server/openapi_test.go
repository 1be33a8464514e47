package server

import (
	"io"
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers/legacy"

	"kindred.dev/kindred/engine/matrix"
)

func document(t *testing.T, s *Server) *openapi3.T {
	t.Helper()
	loader := openapi3.NewLoader()
	doc, err := loader.LoadFromData(do(s, newRequest("/openapi.json")).Body.Bytes())
	if err == nil {
		err = doc.Validate(loader.Context)
	}
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestOpenAPIListsEveryRouteAndParameter(t *testing.T) {
	doc := document(t, shop(t, matrix.ItemMode, Options{}))
	served := slices.DeleteFunc(slices.Clone(routes), func(r route) bool { return r.path == otherPaths })
	operations := 0
	for _, item := range doc.Paths.Map() {
		operations += len(item.Operations())
	}
	if operations != len(served) {
		t.Errorf("%d operations for %d routes", operations, len(served))
	}
	for _, route := range served {
		item := doc.Paths.Value(route.path)
		if item == nil || item.GetOperation(route.method) == nil {
			t.Fatalf("no %s %s", route.method, route.path)
		}
		operation, schemas := item.GetOperation(route.method), openapi3.Schemas{}
		for _, p := range slices.Concat(item.Parameters, operation.Parameters) {
			if p.Value.In == openapi3.ParameterInQuery {
				schemas[p.Value.Name] = p.Value.Schema
			}
			if p.Value.Name == "only" && (!p.Value.Schema.Value.Type.Is("string") || !p.Value.AllowEmptyValue) {
				t.Errorf("%s: a generated client would leave an empty only out of the URL", route.path)
			}
		}
		if operation.RequestBody != nil {
			maps.Copy(schemas, operation.RequestBody.Value.Content["application/json"].Schema.Value.Properties)
		}
		if got, want := slices.Sorted(maps.Keys(schemas)), slices.Sorted(slices.Values(route.parameters)); !slices.Equal(got, want) {
			t.Errorf("%s documents %v and takes %v", route.path, got, want)
		}
		for name, limit := range map[string]float64{"n": maxN, "offset": maxOffset} {
			if schema := schemas[name]; schema != nil && *schema.Value.Max != limit {
				t.Errorf("%s documents the wrong limit of %s", route.path, name)
			}
		}
		for name, on := range map[string]bool{"fallback": !route.defaults.NoFallback, "repeats": route.defaults.Repeats} {
			if schema := schemas[name]; schema != nil && schema.Value.Default != on {
				t.Errorf("%s documents the wrong default of %s", route.path, name)
			}
		}
		if open := operation.Security != nil; open != route.open {
			t.Errorf("%s: documented as open: %t", route.path, open)
		}
	}
}

func TestExchangesFitOpenAPI(t *testing.T) {
	s, closed := shop(t, matrix.ItemMode, Options{ListUsers: true, Live: replica(t, t.TempDir())}), shop(t, matrix.ItemMode, Options{})
	s.SetCanary(shop(t, matrix.ItemMode, Options{}).current.Load())
	doc := document(t, s)
	if len(doc.Servers) == 0 || doc.Servers[0].URL != "/" {
		t.Fatalf("the servers are %v", doc.Servers)
	}
	doc.Servers = openapi3.Servers{{URL: "http://localhost/"}} // as a client resolves it
	router, err := legacy.NewRouter(doc)
	if err != nil {
		t.Fatal(err)
	}
	options := &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, IncludeResponseStatus: true}
	succeeded := map[string]bool{}
	check := func(s *Server, line string) {
		r := newRequest(line)
		route, wildcards, err := router.FindRoute(r)
		if err != nil {
			return // no such route, or not by this method
		}
		w := do(s, newRequest(line))
		input := &openapi3filter.RequestValidationInput{Request: r, PathParams: wildcards, Route: route, Options: options}
		if w.Code == http.StatusOK {
			succeeded[route.Method+" "+route.Path] = true
			if err := openapi3filter.ValidateRequest(t.Context(), input); err != nil {
				t.Errorf("%s: %v", line, err)
			}
		}
		if err := openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: input, Status: w.Code, Header: w.Header(), Body: io.NopCloser(w.Body), Options: options,
		}); err != nil {
			t.Errorf("%.80s: %v", line, err)
		}
	}
	for _, line := range slices.AppendSeq([]string{"/v1/users/a/predictions/y", "/v1/model", "/healthz", "/readyz", "/metrics", "/openapi.json", "/"}, maps.Keys(lists)) {
		check(s, line)
	}
	for _, line := range []string{
		`/v1/events {"events":[{"user":"a","item":"y","id":"1","revision":"r1"},{"user":"a","item":"y","id":"1"}]}`,
		`/v1/items {"items":[{"id":"v","title":"Jug","available":true,"attributes":{"brand":["acme"]}}]}`, "DELETE /v1/users/a",
	} {
		check(s, line)
		check(closed, line)
	}
	for _, refusal := range refusals {
		check(closed, refusal.line)
	}
	if len(succeeded) != len(routes)-1 {
		t.Errorf("only these routes were tried: %v", succeeded)
	}
}
