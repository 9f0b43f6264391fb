// Package browsertest drives the dashboard in a real browser. Its own tests
// walk through the product as a researcher would.
package browsertest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"makespanner/internal/sharedtest"
)

// patience is how long any one step may take, on a busy machine.
const patience = time.Minute

// A Browser is one tab on one server. Its test fails on any error in the
// console and on any request to another place. Selectors are CSS.
type Browser struct {
	t         testing.TB
	tab       context.Context
	origin    string
	downloads string

	mu       sync.Mutex
	problems []string
}

// Open starts a browser for the server at origin, or skips the test if none is
// installed.
func Open(t testing.TB, origin string) *Browser {
	t.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(findChromium(t)), chromedp.WindowSize(1280, 900), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	b := &Browser{t: t, origin: origin, downloads: t.TempDir()}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	tab, closeTab := chromedp.NewContext(allocator, chromedp.WithListener(b.watch))
	b.tab = tab
	t.Cleanup(func() {
		for _, problem := range b.TakeProblems() {
			t.Error(problem)
		}
		closeTab()
		stop()
	})
	_, err := chromedp.Call(tab, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads,
	})
	if err != nil {
		t.Fatalf("start the browser: %v", err)
	}
	return b
}

func findChromium(t testing.TB) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	sharedtest.Skip(t, "needs Chromium")
	return ""
}

func (b *Browser) watch(event any) {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		b.note("exception: %v", &chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails})
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" && len(e.Args) > 0 {
			b.note("console error: %s%s", e.Args[0].Value, e.Args[0].Description)
		}
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" {
			b.note("console error: %s %s", e.Entry.Text, e.Entry.URL)
		}
	case *network.EventRequestWillBeSent:
		address := e.Request.URL
		if !strings.HasPrefix(address, b.origin+"/") && !strings.HasPrefix(address, "data:") && !strings.HasPrefix(address, "blob:") {
			b.note("a request left the server: %s", address)
		}
	}
}

func (b *Browser) note(format string, args ...any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.problems = append(b.problems, fmt.Sprintf(format, args...))
}

// TakeProblems returns the problems so far, which then no longer fail the test.
func (b *Browser) TakeProblems() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	problems := b.problems
	b.problems = nil
	return problems
}

// Do runs any action, and ends the test if it fails.
func Do[T any](b *Browser, what string, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
	return result
}

// Eval returns the value of a JavaScript expression.
func Eval[T any](b *Browser, expression string) T {
	b.t.Helper()
	return Do(b, expression, chromedp.Evaluate[T](expression))
}

// Visit loads a path of the server.
func (b *Browser) Visit(path string) {
	b.t.Helper()
	Do(b, "visit "+path, chromedp.Navigate(b.origin+path))
}

// Path returns the path and query of the page on screen.
func (b *Browser) Path() string {
	b.t.Helper()
	return Eval[string](b, "location.pathname + location.search")
}

// Click clicks the first match with the mouse.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	b.WaitFor(selector)
	Eval[any](b, fmt.Sprintf(`document.querySelector(%q).scrollIntoView({block: "center"})`, selector))
	Do(b, "click "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// Type replaces the text of a field, key by key.
func (b *Browser) Type(selector, text string) {
	b.t.Helper()
	b.WaitFor(selector)
	Eval[any](b, fmt.Sprintf(`document.querySelector(%q).value = ""`, selector))
	Do(b, "type in "+selector, chromedp.SendKeys(chromedp.CSS(selector), text))
}

// Choose picks a file in a file field.
func (b *Browser) Choose(selector, path string) {
	b.t.Helper()
	b.WaitFor(selector)
	Do(b, "choose "+path, chromedp.SetUploadFiles(chromedp.CSS(selector), []string{path}))
}

// Text returns the visible text of the first match.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	b.WaitFor(selector)
	return Eval[string](b, fmt.Sprintf("document.querySelector(%q).innerText", selector))
}

// WaitFor waits until the page has loaded and has a match.
func (b *Browser) WaitFor(selector string) {
	b.t.Helper()
	b.WaitUntil(fmt.Sprintf("document.querySelector(%q)", selector))
}

// WaitUntil waits, across page loads, until a JavaScript expression is truthy.
func (b *Browser) WaitUntil(expression string) {
	b.t.Helper()
	check := chromedp.Evaluate[bool](`document.readyState === "complete" && Boolean(` + expression + `)`)
	for start := time.Now(); time.Since(start) < patience; time.Sleep(25 * time.Millisecond) {
		// An error means that the page is being replaced.
		if holds, err := chromedp.Run(b.tab, check); err == nil && holds {
			return
		}
	}
	b.t.Fatalf("waited in vain for %s at %s:\n%s", expression, b.Path(), Eval[string](b, "document.body.innerText"))
}

// Download clicks a link, and returns the content of the file that it saves.
func (b *Browser) Download(selector string) []byte {
	b.t.Helper()
	b.Click(selector)
	for start := time.Now(); time.Since(start) < patience; time.Sleep(25 * time.Millisecond) {
		files, _ := os.ReadDir(b.downloads)
		if len(files) != 1 || strings.HasPrefix(files[0].Name(), ".") || strings.HasSuffix(files[0].Name(), ".crdownload") {
			continue
		}
		path := filepath.Join(b.downloads, files[0].Name())
		content, err := os.ReadFile(path)
		if err == nil {
			err = os.Remove(path)
		}
		if err != nil {
			b.t.Fatal(err)
		}
		return content
	}
	b.t.Fatalf("%s saved no file", selector)
	return nil
}
