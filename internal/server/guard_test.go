package server

import (
	"strings"
	"testing"
)

func TestOnlyLoopbackNamesAreAnswered(t *testing.T) {
	c := newAPIClient(t, 0, "")
	for host, status := range map[string]int{
		"localhost:8080": 200, "LOCALHOST": 200, "127.0.0.1:9": 200, "[::1]:8080": 200, "lab.localhost:8080": 200,
		"other.example:8080": 421, "localhost.other.example": 421, "127.0.0.1.other.example": 421, "192.0.2.1": 421,
	} {
		if reply := c.send("GET /api/v1/traces", "", "Host", host); reply.Code != status {
			t.Errorf("host %s: got %d, want %d", host, reply.Code, status)
		}
	}
}

func TestOtherWebsitesChangeNothing(t *testing.T) {
	c := newAPIClient(t, 0, "")
	c.upload("file", "a.csv", apiTrace)
	const remove = "DELETE /api/v1/traces/1"
	c.expect(c.send(remove, "", "Sec-Fetch-Site", "cross-site"), 403)
	c.expect(c.send(remove, "", "Sec-Fetch-Site", "same-site"), 403)
	c.expect(c.send(remove, "", "Origin", "http://127.0.0.1:3000"), 403)
	c.expect(c.send(remove, "", "Sec-Fetch-Site", "same-origin", "Origin", "http://127.0.0.1:8080"), 204)
}

func TestReplyHeaders(t *testing.T) {
	c := newAPIClient(t, 0, "")
	header := c.send("GET /api/v1/policies", "", "Origin", "http://other.example", "Accept-Encoding", "gzip").Header()
	for name, want := range map[string]string{
		"Access-Control-Allow-Origin": "", "X-Content-Type-Options": "nosniff", "Content-Encoding": "gzip",
	} {
		if got := header.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if policy := header.Get("Content-Security-Policy"); !strings.Contains(policy, "frame-ancestors 'none'") {
		t.Errorf("got the policy %q", policy)
	}
}

func TestATokenGuardsAllButHealth(t *testing.T) {
	c := newAPIClient(t, 0, labToken)
	c.expect(c.send("GET /healthz", ""), 200)
	for _, line := range []string{"GET /", "GET /static/js/chart.js", "GET /api/v1/runs/1/run.db", "POST /api/v1/runs", "GET /?token=wrong"} {
		c.expect(c.send(line, ""), 401)
		c.expect(c.send(line, "", "Authorization", "Bearer "), 401)
	}
	c.expect(c.send("GET /api/v1/runs", "", "Authorization", "bearer "+labToken, "Host", "lab.example"), 200)

	login := c.send("GET //runs?a=1&token=s3%3Bcret-of-the-lab", "")
	c.expect(login, 303)
	if got := login.Header().Get("Location"); got != "/runs?a=1" {
		t.Errorf("logging in leads to %q", got)
	}
	cookie, attributes, _ := strings.Cut(login.Header().Get("Set-Cookie"), ";")
	if !strings.Contains(attributes, "HttpOnly") {
		t.Errorf("the cookie has the attributes %q", attributes)
	}
	c.expect(c.send("GET /api/v1/runs", "", "Cookie", cookie), 200)
	c.expect(c.send("GET /api/v1/runs", "", "Cookie", cookie+"x"), 401)
}
