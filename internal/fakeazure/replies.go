package fakeazure

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// OK is a 200.
func OK(body any) Reply { return Reply{Status: http.StatusOK, Body: body} }

// Failure is Azure's error reply. It asks for a retry at once, to keep tests quick.
func Failure(status int, code string) Reply {
	return Reply{
		status, Object{"error": Object{"code": code, "message": "It failed."}}, http.Header{"Retry-After-Ms": {"1"}},
	}
}

// Always gives every request the same reply.
func Always(reply Reply) Handler { return func(Request) Reply { return reply } }

// Hang never answers.
func Hang(r Request) Reply {
	<-r.Context.Done()
	return Failure(http.StatusGatewayTimeout, "Gone")
}

// Linked serves a list 50 at a time, with the next page's address under a key such as nextLink or @odata.nextLink.
func Linked(r Request, key string, items []Object) Reply {
	const size = 50
	start, _ := strconv.Atoi(r.Query.Get("$skiptoken"))
	page := Object{"value": items[start:min(start+size, len(items))]}
	if start+size < len(items) {
		query := maps.Clone(r.Query)
		query.Set("$skiptoken", strconv.Itoa(start+size))
		query.Del("api-version") // a client has to put it back
		page[key] = "https://" + r.Host + ":443" + r.Path + "?" + query.Encode()
	}
	return OK(page)
}

// cursor serves a list as OpenAI does: oldest first and 20 at a time, unless asked otherwise.
func (a *Azure) cursor(r Request, items []Object) Reply {
	limit, err := strconv.Atoi(cmp.Or(r.Query.Get("limit"), "20"))
	if err != nil || limit < 1 || limit > 100 {
		return a.Refuse(r, "limit must be from 1 to 100")
	}
	items = slices.Clone(items)
	if r.Query.Get("order") == "desc" {
		slices.Reverse(items)
	}
	items = items[slices.IndexFunc(items, func(item Object) bool { return item["id"] == r.Query.Get("after") })+1:]
	page := Object{
		"object": "list", "data": items[:min(limit, len(items))], "has_more": limit < len(items), "last_id": nil,
	}
	if len(items) > 0 {
		page["last_id"] = items[min(limit, len(items))-1]["id"]
	}
	return OK(page)
}

// Token is the token that the fake gives out for an audience.
func Token(audience string) string {
	claims := fmt.Sprintf(`{"aud":%q,"oid":"caller-1","tid":%q}`, audience, GUID)
	return "eyJhbGciOiJub25lIn0." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".fake"
}

func serveLogin(r Request) Reply {
	if r.Method == http.MethodGet {
		tenant := "https://" + r.Host + "/" + GUID
		return OK(Object{
			"issuer": tenant + "/v2.0", "token_endpoint": tenant + "/oauth2/v2.0/token",
			"authorization_endpoint": tenant + "/oauth2/v2.0/authorize",
		})
	}
	form, _ := url.ParseQuery(r.Body)
	audience, _, _ := strings.Cut(form.Get("scope"), "/.default")
	return OK(Object{"access_token": Token(audience), "expires_in": 3600, "token_type": "Bearer"})
}

func (a *Azure) serveGraph(r Request) Reply {
	if r.Method != http.MethodGet || r.Path != "/v1.0/applications" {
		return a.Refuse(r, "Graph has no such read")
	}
	return Linked(r, "@odata.nextLink", slices.DeleteFunc(slices.Clone(a.Applications), func(app Object) bool {
		name := strings.ReplaceAll(app["displayName"].(string), "'", "''")
		return r.Query.Get("$filter") != "displayName eq '"+name+"'"
	}))
}
