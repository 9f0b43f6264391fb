package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
)

// ShortestPublicToken is the length below which a token is too easy to guess
// for a server that other machines reach.
const ShortestPublicToken = 12

// admit lets in those who have the token, if there is one. Unless it is fit
// for the public, they must also be on this machine.
func (s *Server) admit(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		offered, wasOffered := takeToken(request)
		if len(s.token) < ShortestPublicToken {
			if err := checkLocal(request); err != nil {
				return err
			}
		}
		switch {
		case s.token == "" || request.URL.Path == healthPath:
			return next(c)
		case wasOffered && request.Method == http.MethodGet && (s.isToken(offered) || s.hasToken(request)):
			return s.logIn(c)
		case !s.hasToken(request):
			c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
			return refuse(http.StatusUnauthorized,
				"this server needs its token: add ?token=TOKEN to this address, or send the header Authorization: Bearer TOKEN")
		}
		return next(c)
	}
}

// takeToken removes the token from the address, which pages copy into their links.
func takeToken(request *http.Request) (token string, found bool) {
	query := request.URL.Query()
	if token, found = query.Get("token"), query.Has("token"); found {
		query.Del("token")
		request.URL.RawQuery = query.Encode()
		request.RequestURI = request.URL.RequestURI()
	}
	return token, found
}

// checkLocal refuses what reaches a loopback port from elsewhere: through a
// website that points its own name at 127.0.0.1, or through a proxy.
func checkLocal(request *http.Request) error {
	const remedy = "start it with a --token of at least %d characters"
	switch {
	case !isLoopbackName(request.Host):
		return refuse(http.StatusMisdirectedRequest, "this server answers to localhost, not to %q; to use another name, "+remedy, request.Host, ShortestPublicToken)
	case isProxied(request) && request.URL.Path != healthPath:
		return refuse(http.StatusMisdirectedRequest, "this request came through a proxy, or by HTTP/1.0 as a proxy's do; to share this server, "+remedy, ShortestPublicToken)
	}
	return nil
}

func isLoopbackName(hostAndPort string) bool {
	host := strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostAndPort}).Hostname()), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

var proxyHeaders = []string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip"}

// isProxied counts HTTP/1.0, which is the only mark that nginx's bare proxy_pass leaves.
func isProxied(request *http.Request) bool {
	return !request.ProtoAtLeast(1, 1) || slices.ContainsFunc(proxyHeaders, func(name string) bool { return request.Header.Get(name) != "" })
}

func (s *Server) isToken(given string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(s.token)) == 1
}

func (s *Server) hasToken(request *http.Request) bool {
	if scheme, token, _ := strings.Cut(request.Header.Get(echo.HeaderAuthorization), " "); strings.EqualFold(scheme, "Bearer") {
		return s.isToken(token)
	}
	cookie, err := request.Cookie(cookieName(request))
	if err != nil {
		return false
	}
	token, err := url.QueryUnescape(cookie.Value)
	return err == nil && s.isToken(token)
}

// cookieName differs by port, as cookies themselves do not, so that one browser
// can use two servers on one machine.
func cookieName(request *http.Request) string {
	sum := sha256.Sum256([]byte(request.Host))
	return "makespanner-" + hex.EncodeToString(sum[:4])
}

// logIn moves the token from the address bar to a cookie.
func (s *Server) logIn(c echo.Context) error {
	const month = 30 * 24 * 60 * 60
	request := c.Request()
	// Any proxy is believed, since a lie could only cost the liar its own cookie.
	encrypted := request.TLS != nil || request.Header.Get(echo.HeaderXForwardedProto) == "https"
	c.SetCookie(&http.Cookie{
		Name: cookieName(request), Value: url.QueryEscape(s.token), Path: s.url("/"), MaxAge: month,
		HttpOnly: true, Secure: encrypted, SameSite: http.SameSiteLaxMode,
	})
	// A path that began with two slashes would name another host.
	return c.Redirect(http.StatusSeeOther, s.viewAt("/"+strings.TrimLeft(request.URL.Path, "/"), request.URL.Query()).With())
}

// sameOrigin keeps other websites from changing anything. They cannot read
// either, since no reply carries a CORS header.
func sameOrigin() echo.MiddlewareFunc {
	protection := http.NewCrossOriginProtection()
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if protection.Check(c.Request()) != nil {
				return refuse(http.StatusForbidden, "the request came from another website, and was refused")
			}
			return next(c)
		}
	}
}

// stripBasePath lets the routes ignore the base path, which viewAt puts back.
func (s *Server) stripBasePath(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		address := c.Request().URL
		switch {
		case s.basePath == "" || address.Path == healthPath:
		case strings.HasPrefix(address.Path, s.basePath+"/"):
			address.Path, address.RawPath = address.Path[len(s.basePath):], strings.TrimPrefix(address.RawPath, s.basePath)
		case address.Path == s.basePath:
			return c.Redirect(http.StatusTemporaryRedirect, (&url.URL{Path: s.url("/"), RawQuery: address.RawQuery}).String())
		default:
			return c.String(http.StatusNotFound, "Makespanner is under "+s.url("/")+"; a proxy must pass on the whole path\n")
		}
		return next(c)
	}
}
