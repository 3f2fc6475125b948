// Package relayed spares most requests that kube-apiserver passes on an access review of their own.
//
// kube-apiserver has just authorized such a request, name and all. Ballast asks it again, and caches each answer for ten
// seconds. A question without the name has one answer for all of a namespace's objects, so it is asked first.
package relayed

import (
	"context"
	"net/http"

	"k8s.io/apiserver/pkg/authentication/authenticator"
	"k8s.io/apiserver/pkg/authentication/group"
	"k8s.io/apiserver/pkg/authentication/request/headerrequest"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/filters"
	"k8s.io/apiserver/pkg/endpoints/request"
	genericapiserver "k8s.io/apiserver/pkg/server"
)

// requester is a user whom the front proxy vouches for.
type requester struct{ user.Info }

// Apply wraps a server's authentication and authorization.
func Apply(config *genericapiserver.Config) {
	headers := config.Authentication.RequestHeaderConfig
	if headers == nil {
		return
	}
	frontProxy := group.NewAuthenticatedGroupAdder(headerrequest.NewDynamicVerifyOptionsSecure(headers.CAContentProvider.VerifyOptions,
		headers.AllowedClientNames, headers.UsernameHeaders, headers.UIDHeaders, headers.GroupHeaders, headers.ExtraHeaderPrefixes))
	config.Authentication.Authenticator = marking(frontProxy, config.Authentication.Authenticator)
	config.Authorization.Authorizer = namelessFirst{config.Authorization.Authorizer}
}

// marking leaves every request that is not the front proxy's, and so every error, to all.
func marking(frontProxy, all authenticator.Request) authenticator.Request {
	return authenticator.RequestFunc(func(r *http.Request) (*authenticator.Response, bool, error) {
		if response, ok, err := frontProxy.AuthenticateRequest(r); ok && err == nil {
			return &authenticator.Response{Audiences: response.Audiences, User: &requester{response.User}}, true, nil
		}
		return all.AuthenticateRequest(r)
	})
}

type namelessFirst struct{ authorizer.Authorizer }

func (a namelessFirst) Authorize(ctx context.Context, asked authorizer.Attributes) (authorizer.Decision, string, error) {
	if nameless, ok := withoutName(ctx, asked); ok {
		if decision, reason, _ := a.Authorizer.Authorize(ctx, nameless); decision == authorizer.DecisionAllow {
			return decision, reason, nil
		}
	}
	return a.Authorizer.Authorize(ctx, asked)
}

// withoutName is only for the question that the host has answered. An authorizer other than RBAC may deny a
// single name, and the host has not been asked about a Secret that a Cluster refers to.
func withoutName(ctx context.Context, asked authorizer.Attributes) (authorizer.Attributes, bool) {
	_, isRelayed := asked.GetUser().(*requester)
	info, found := request.RequestInfoFrom(ctx)
	if !isRelayed || !found || info.Name == "" || info.Name != asked.GetName() || info.Verb != asked.GetVerb() || info.APIGroup != asked.GetAPIGroup() ||
		info.Resource != asked.GetResource() || info.Subresource != asked.GetSubresource() || info.Namespace != asked.GetNamespace() {
		return nil, false
	}
	nameless := *info
	nameless.Name = ""
	attributes, err := filters.GetAuthorizerAttributes(request.WithRequestInfo(ctx, &nameless))
	return attributes, err == nil
}
