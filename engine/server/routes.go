package server

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"kindred.dev/kindred/engine/recommend"
)

// route is one method and path of the API. Tests hold openapi.yaml to these.
type route struct {
	method, path string
	answer       func(*call) error
	parameters   []string
	defaults     recommend.Options
	// open routes reveal no user data, and need no token.
	open bool
	// optIn routes need Options.ListUsers.
	optIn bool
	// writes routes need Options.Live.
	writes bool
	// shown routes make lists for a page, to which an event may be a reaction.
	shown bool
	// listsUsers routes list users, where others list items.
	listsUsers bool
	// postPath is the path of a list's POST form, if that is not its own.
	postPath string
}

const get, post = http.MethodGet, http.MethodPost

var (
	topTen = recommend.Options{N: 10}

	listParameters     = []string{"n", "offset", "exclude", "only"}
	catalogParameters  = []string{"filter", "cap", "boost", "fields"}
	itemParameters     = slices.Concat(listParameters, catalogParameters)
	personalParameters = []string{"repeats", "fallback", "explain", "minDeviation"}
)

var routes = withPostForms(withArmParameters(withIDParameters([]route{
	{method: get, path: "/v1/users/{id}/recommendations", answer: (*call).recommendationsByID, defaults: topTen, shown: true,
		parameters: slices.Concat(itemParameters, personalParameters, []string{"new"})},
	{method: post, path: "/v1/recommendations", answer: (*call).recommendations, defaults: topTen, shown: true,
		parameters: slices.Concat([]string{"user", "history", "new"}, itemParameters, personalParameters)},
	{method: post, path: "/v1/rank", answer: (*call).rank, defaults: recommend.Options{Repeats: true}, shown: true,
		parameters: slices.Concat([]string{"items", "user", "history", "n", "offset", "exclude"}, catalogParameters, personalParameters)},
	{method: get, path: "/v1/items/{id}/similar", answer: (*call).similarItems, defaults: recommend.Options{N: 10, NoFallback: true}, shown: true,
		parameters: slices.Concat(itemParameters, []string{"fallback", "by"})},
	{method: get, path: "/v1/users/{id}/predictions/{item}", answer: (*call).prediction},
	{method: get, path: "/v1/popular", answer: (*call).popular, defaults: topTen, shown: true, parameters: slices.Concat([]string{"user"}, itemParameters)},
	{method: get, path: "/v1/trending", answer: (*call).trending, defaults: topTen, shown: true, parameters: slices.Concat([]string{"user"}, itemParameters)},
	{method: get, path: "/v1/items", answer: (*call).searchItems, defaults: topTen, parameters: slices.Concat([]string{"q"}, itemParameters),
		postPath: "/v1/search"},
	{method: get, path: "/v1/model", answer: (*call).modelCard},

	{method: get, path: "/v1/users/{id}/similar", answer: (*call).similarUsers, defaults: topTen, optIn: true, listsUsers: true,
		parameters: listParameters},
	{method: get, path: "/v1/items/{id}/audience", answer: (*call).audience, defaults: topTen, optIn: true, listsUsers: true,
		parameters: slices.Concat(listParameters, []string{"repeats"})},
	{method: get, path: "/v1/users/{id}/history", answer: (*call).userHistory, defaults: topTen, optIn: true, parameters: itemParameters},

	{method: post, path: "/v1/events", answer: (*call).addEvents, writes: true, parameters: []string{"events"}},
	{method: post, path: "/v1/items", answer: (*call).setItems, writes: true, parameters: []string{"items"}},
	{method: http.MethodDelete, path: "/v1/users/{id}", answer: (*call).erase, writes: true},

	{method: get, path: "/healthz", answer: (*call).healthy, open: true},
	{method: get, path: "/readyz", answer: (*call).ready, open: true},
	{method: get, path: "/metrics", answer: (*call).scrape, open: true},
	{method: get, path: "/openapi.json", answer: (*call).openAPI, open: true},
	{method: get, path: "/", answer: (*call).explorer, open: true},
	{path: otherPaths, answer: (*call).notFound, open: true},
})))

// withIDParameters lets a parameter stand for each id of a path. Browsers and most HTTP clients resolve
// the ids "." and "..", even escaped, as they would folders.
func withIDParameters(routes []route) []route {
	for i, r := range routes {
		for _, name := range wildcard.FindAllString(r.path, -1) {
			routes[i].parameters = append(slices.Clip(routes[i].parameters), strings.Trim(name, "{}"))
		}
	}
	return routes
}

// withArmParameters lets every request to the API choose between a canary's arms.
func withArmParameters(routes []route) []route {
	for i, r := range routes {
		if !r.open {
			routes[i].parameters = append(slices.Clip(r.parameters), "arm", "key")
		}
	}
	return routes
}

// withPostForms gives each list that is asked for by GET a POST form, since a URL cannot hold thousands of ids.
func withPostForms(routes []route) (all []route) {
	for _, r := range routes {
		if all = append(all, r); r.method == get && slices.Contains(r.parameters, "exclude") {
			r.method, r.path = post, cmp.Or(r.postPath, r.path)
			all = append(all, r)
		}
	}
	return all
}

func (r *route) takes(method string) bool {
	return r.method == "" || method == r.method || method == http.MethodHead && r.method == get
}

func methodsOf(path string) (methods []string) {
	for _, r := range routes {
		if r.path == path {
			methods = append(methods, r.method)
		}
	}
	return methods
}

// otherPaths stands for every path that has no route. Its route comes last.
const otherPaths = "other"

// endpoint is a route of one server.
type endpoint struct {
	route
	// literals are the parts of the path around its ids.
	literals []string
	observe  func(status int, took time.Duration)
}

var wildcard = regexp.MustCompile(`{\w+}`)

// pathIDs are the ids in a path, in their order.
type pathIDs [2]string

// match reads an escaped path. ServeMux would not do: it cannot match the id "/",
// which is a home page's, and redirects from the ids "." and "..".
func (e *endpoint) match(path string) (ids pathIDs, ok bool) {
	for i, literal := range e.literals {
		if i > 0 {
			escaped, _, _ := strings.Cut(path, "/")
			if escaped == "" {
				return ids, false
			}
			ids[i-1], path = escaped, path[len(escaped):]
		}
		if path, ok = strings.CutPrefix(path, literal); !ok {
			return ids, false
		}
	}
	return ids, path == ""
}

// endpointOf returns the endpoint of a request's path and method, or else one
// of its path, which will refuse the method.
func (s *Server) endpointOf(r *http.Request) (*endpoint, pathIDs) {
	path, refusing := r.URL.EscapedPath(), &s.endpoints[len(s.endpoints)-1]
	for i := range s.endpoints {
		e := &s.endpoints[i]
		if ids, ok := e.match(path); ok && e.takes(r.Method) {
			for at, escaped := range ids {
				ids[at], _ = url.PathUnescape(escaped) // EscapedPath is well formed
			}
			return e, ids
		} else if ok {
			refusing = e
		}
	}
	return refusing, pathIDs{}
}
