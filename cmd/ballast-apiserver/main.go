// Command ballast-apiserver serves the ballast.dev API and runs its controllers.
package main

import (
	"os"

	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/component-base/cli"

	_ "golang.org/x/crypto/x509roots/fallback" // The images that this runs in may have no authorities of their own.

	"github.com/ballast-db/ballast/internal/server"
)

func main() {
	os.Exit(cli.Run(server.NewCommand(genericapiserver.SetupSignalContext())))
}
