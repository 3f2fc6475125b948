package relayed

import (
	"context"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apiserver/pkg/authentication/authenticator"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/filters"
	"k8s.io/apiserver/pkg/endpoints/request"
)

func knows(ok bool) authenticator.Request {
	return authenticator.RequestFunc(func(*http.Request) (*authenticator.Response, bool, error) {
		return &authenticator.Response{User: &user.DefaultInfo{Name: "tenant"}}, ok, nil
	})
}

func TestOnlyWhatTheHostHasAuthorizedGoesWithoutItsName(t *testing.T) {
	for name, c := range map[string]struct {
		isDirect bool
		edit     func(*authorizer.AttributesRecord)
		allowed  []string
		want     []string
	}{
		"a right to all":           {allowed: []string{""}, want: []string{""}},
		"a right to one name":      {allowed: []string{"shop"}, want: []string{"", "shop"}},
		"no right":                 {want: []string{"", "shop"}},
		"straight to the pod":      {isDirect: true, allowed: []string{""}, want: []string{"shop"}},
		"a Secret that it names":   {edit: func(a *authorizer.AttributesRecord) { a.APIGroup, a.Resource = "", "secrets" }, allowed: []string{""}, want: []string{"shop"}},
		"another verb on it":       {edit: func(a *authorizer.AttributesRecord) { a.Verb = "create" }, allowed: []string{""}, want: []string{"shop"}},
		"another of the same kind": {edit: func(a *authorizer.AttributesRecord) { a.Name = "other" }, allowed: []string{""}, want: []string{"other"}},
	} {
		response, _, err := marking(knows(!c.isDirect), knows(true)).AuthenticateRequest(&http.Request{})
		require.NoError(t, err)
		ctx := request.WithRequestInfo(request.WithUser(t.Context(), response.User),
			&request.RequestInfo{IsResourceRequest: true, Verb: "get", APIGroup: "ballast.dev", Resource: "clusters", Namespace: "team", Name: "shop"})
		question, err := filters.GetAuthorizerAttributes(ctx)
		require.NoError(t, err)
		if c.edit != nil {
			c.edit(question.(*authorizer.AttributesRecord))
		}

		var asked []string
		host := authorizer.AuthorizerFunc(func(_ context.Context, a authorizer.Attributes) (authorizer.Decision, string, error) {
			assert.Equal(t, []string{"tenant", "team"}, []string{a.GetUser().GetName(), a.GetNamespace()})
			if asked = append(asked, a.GetName()); slices.Contains(c.allowed, a.GetName()) {
				return authorizer.DecisionAllow, "", nil
			}
			return authorizer.DecisionDeny, "", nil
		})
		decision, _, err := namelessFirst{host}.Authorize(ctx, question)
		require.NoError(t, err)
		assert.Equal(t, c.want, asked, name)
		assert.Equal(t, slices.Contains(c.allowed, asked[len(asked)-1]), decision == authorizer.DecisionAllow, name)
	}
}
