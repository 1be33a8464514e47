package server

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"strings"
	"sync"
)

//go:embed explorer
var explorerFiles embed.FS

// explorerPage is one document, with the policy that lets it run its own script and reach only this server.
var explorerPage = sync.OnceValues(func() (page, policy string) {
	read := func(names ...string) string {
		var text []byte
		for _, name := range names {
			content, _ := explorerFiles.ReadFile("explorer/" + name) // it is embedded
			text = append(text, content...)
		}
		return string(text)
	}
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	style := read("style.css")
	script := "'use strict';\n" + read("dom.js", "api.js", "view.js", "card.js", "items.js", "panels.js", "app.js")
	page = strings.NewReplacer("<style>", "<style>"+style, "<script>", "<script>"+script).Replace(read("index.html"))
	return page, "default-src 'none'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
		"style-src " + hash(style) + "; script-src " + hash(script)
})

func (c *call) explorer() error {
	page, policy := explorerPage()
	c.w.Header().Set("Content-Security-Policy", policy)
	c.contentType = []string{"text/html; charset=utf-8"}
	c.reply.raw(page)
	return nil
}
