package s3

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// Reason is why a call failed, as a word for a condition.
type Reason string

// The reasons.
const (
	WrongCredentials     Reason = "WrongCredentials"
	AccessDenied         Reason = "AccessDenied"
	NoSuchBucket         Reason = "NoSuchBucket"
	WrongRegion          Reason = "WrongRegion"
	ClockSkew            Reason = "ClockSkew"
	UntrustedCertificate Reason = "UntrustedCertificate"
	Unreachable          Reason = "Unreachable"
	NotConfined          Reason = "NotConfined"
	NotFound             Reason = "NotFound"
	StoreError           Reason = "StoreError"
)

var errTooLarge = errors.New("it is too large")

var errorCode = regexp.MustCompile(`^[A-Za-z0-9.]+$`)

// Failure is a call that failed.
type Failure struct {
	Reason          Reason
	message, steady string
	cause           error
}

func (f *Failure) Error() string { return f.message }
func (f *Failure) Unwrap() error { return f.cause }

// ReasonOf returns the reason of the Failure in an error, if there is one.
func ReasonOf(err error) Reason {
	if failure, is := errors.AsType[*Failure](err); is {
		return failure.Reason
	}
	return ""
}

// Steady is the text of an error, which for a Failure names no object, and so is the same for the same cause.
func Steady(err error) string {
	if failure, is := errors.AsType[*Failure](err); is {
		return failure.steady
	}
	return err.Error()
}

func (b *Bucket) failure(verb, key string, cause error) error {
	if cause == nil {
		return nil
	}
	reason, why := explain(cause)
	if errors.Is(cause, io.EOF) {
		cause = io.ErrUnexpectedEOF // A connection that ends must not pass for the end of a stream.
	}
	return &Failure{Reason: reason, message: fmt.Sprintf("cannot %s %s: %s", verb, b.URL(key), why), steady: fmt.Sprintf("cannot use %s: %s", b.URL(""), why), cause: cause}
}

func explain(err error) (Reason, string) {
	if reply, is := errors.AsType[minio.ErrorResponse](err); is {
		return explainReply(reply)
	}
	if reply, is := errors.AsType[credentials.ErrorResponse](err); is {
		return explainReply(minio.ErrorResponse{Code: reply.STSError.Code, Message: reply.STSError.Message, StatusCode: http.StatusBadRequest})
	}
	if invalid, is := errors.AsType[x509.CertificateInvalidError](err); is && invalid.Reason == x509.Expired {
		return UntrustedCertificate, "the store's certificate has expired, or is not valid yet" // Its own text has the present time.
	}
	if untrusted, is := errors.AsType[*tls.CertificateVerificationError](err); is {
		return UntrustedCertificate, "the store's certificate is not trusted: " + untrusted.Err.Error()
	}
	if _, is := errors.AsType[net.Error](err); is && !errors.Is(err, context.Canceled) {
		return Unreachable, "the store does not answer: " + withoutAddresses(err).Error()
	}
	return StoreError, err.Error()
}

// withoutAddresses drops the object's name and the local port, which differ from call to call.
func withoutAddresses(err error) error {
	if network, is := errors.AsType[*net.OpError](err); is {
		return network.Err
	}
	if request, is := errors.AsType[*url.Error](err); is {
		return request.Err
	}
	return err
}

func explainReply(reply minio.ErrorResponse) (Reason, string) {
	switch reply.Code {
	case "InvalidAccessKeyId", "InvalidClientTokenId":
		return WrongCredentials, "the store does not know the access key"
	case "SignatureDoesNotMatch":
		return WrongCredentials, "the secret key is wrong"
	case "ExpiredToken", "InvalidToken", "InvalidTokenId":
		return WrongCredentials, "the session token is wrong, or has expired"
	case "AccessDenied", "AllAccessDisabled":
		return AccessDenied, "the credentials do not allow that"
	case "NoSuchBucket":
		return NoSuchBucket, "the bucket does not exist"
	case "NoSuchKey":
		return NotFound, "it does not exist"
	case "AuthorizationHeaderMalformed", "InvalidRegion", "PermanentRedirect":
		return WrongRegion, "the bucket is in another region: " + reply.Error()
	case "RequestTimeTooSkewed":
		return ClockSkew, "this machine's clock is too far from the store's"
	}
	// Any other page may differ each time, and may be from a server that whoever named it cannot reach.
	if !errorCode.MatchString(reply.Code) {
		return StoreError, fmt.Sprintf("the store answers %d, and not as S3 does", reply.StatusCode)
	}
	return StoreError, fmt.Sprintf("the store answers %d, %.300s", reply.StatusCode, reply.Error())
}
