package s3

import (
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/ballast-db/ballast/internal/backup/s3/address"
	"github.com/ballast-db/ballast/internal/pki"
)

// Config says where a bucket is, and how to get in.
type Config struct {
	// Endpoint is a URL with no path.
	Endpoint string
	// Region is asked of the store if it is empty.
	Region string
	Bucket string
	// Prefix is the folder of the bucket that holds everything.
	Prefix string
	// CA, in PEM, takes the place of the system's authorities.
	CA []byte
	// Keys, if nil, come from the identity of this process. A server must never lend its own to a tenant.
	Keys *Keys
	// IsRemote keeps a server that is given a tenant's endpoint from calling itself, or its node's metadata.
	IsRemote bool
	// IsUntrusted keeps that endpoint from filling the server's memory. It is enough for all but data.
	IsUntrusted bool
}

const (
	dialTimeout = 5 * time.Second
	// untrustedAnswer has room for a page of a listing, and untrustedListing for the names of a week's log.
	untrustedAnswer, untrustedListing = 2 << 20, 16 << 20
)

type limited struct{ http.RoundTripper }

func (l limited) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := l.RoundTripper.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, untrustedAnswer+1)
	}
	return response, err
}

// Open checks a Config. It makes no request.
func Open(config Config) (*Bucket, error) {
	endpoint, err := address.ParseEndpoint(config.Endpoint)
	if err != nil {
		return nil, err
	}
	if err := s3utils.CheckValidBucketName(config.Bucket); err != nil {
		return nil, fmt.Errorf("the bucket %q: %w", config.Bucket, err)
	}
	prefix, err := address.ParsePrefix(config.Prefix)
	if err != nil {
		return nil, err
	}
	bucket, login := &Bucket{name: config.Bucket, prefix: prefix}, credentials.NewIAM("")
	if config.Keys != nil {
		if login = credentials.New(&bucket.keys); !bucket.keys.use(*config.Keys) {
			return nil, errors.New("the credentials need both an access key and a secret key")
		}
	}
	isSecure := endpoint.Scheme == "https"
	if bucket.transport, err = newTransport(config, isSecure); err != nil {
		return nil, err
	}
	if bucket.calls, bucket.maxObject, bucket.maxListing = bucket.transport, MaxObjectSize, math.MaxInt; config.IsUntrusted {
		bucket.calls, bucket.maxObject, bucket.maxListing = limited{bucket.transport}, untrustedAnswer, untrustedListing
	}
	bucket.client, err = minio.NewCore(endpoint.Host, &minio.Options{Creds: login, Secure: isSecure, Region: config.Region, Transport: bucket.calls, MaxRetries: attempts})
	if err != nil {
		return nil, fmt.Errorf("the endpoint %q: %w", config.Endpoint, err)
	}
	return bucket, nil
}

func newTransport(config Config, isSecure bool) (*http.Transport, error) {
	transport, err := minio.DefaultTransport(isSecure)
	if err != nil {
		return nil, err
	}
	dialer := &net.Dialer{Timeout: dialTimeout}
	if transport.DialContext = dialer.DialContext; config.IsRemote {
		dialer.Control = refuseLocal
	}
	if len(config.CA) == 0 {
		return transport, nil
	}
	if !isSecure {
		return nil, errors.New("a certificate authority needs an endpoint that begins with https://")
	}
	if transport.TLSClientConfig.RootCAs, err = pki.Pool(config.CA); err != nil {
		return nil, errors.New("the certificate authority holds no certificate in PEM")
	}
	return transport, nil
}

func refuseLocal(_, to string, _ syscall.RawConn) error {
	if parsed, err := netip.ParseAddrPort(to); err != nil || !parsed.Addr().IsGlobalUnicast() {
		return errors.New("Ballast calls no loopback or link-local address") //nolint:staticcheck // A name.
	}
	return nil
}
