package s3

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"path"
	"regexp"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

// ConfinedLife is how long confined keys last. AWS gives no more to a role that nobody has set up for it.
const ConfinedLife = time.Hour

// Confinement describes keys that reach only a part of a Bucket.
type Confinement struct {
	// Session names their holder in the store's audit log.
	Session string
	// Writable is a folder, and Readable has further ones. All are in one parent.
	Writable string
	Readable []string
	// RoleARN is the role that AWS makes them from. STSEndpoint is by default the store's own, or its region's at AWS.
	RoleARN, STSEndpoint string
}

// Confine has the store make such keys, from those of a Bucket that was opened with some. It returns them only once it has seen the store deny them the parent.
func Confine(ctx context.Context, config Config, to Confinement) (Config, error) {
	bucket, err := Open(config)
	if err != nil {
		return Config{}, err
	}
	defer bucket.Close()
	if config.Region == "" {
		if config.Region, err = bucket.client.GetBucketLocation(ctx, bucket.name); err != nil {
			return Config{}, bucket.failure("find", "", err)
		}
	}
	keys, err := bucket.assumeRole(ctx, config.Region, to)
	if err != nil {
		reason, why := explain(err)
		why = "cannot get temporary keys for a tenant: " + why
		return Config{}, &Failure{Reason: reason, message: why, steady: why, cause: err}
	}
	config.Keys = &keys
	bucket.UseKeys(keys)
	if _, err := bucket.Folders(ctx, path.Dir(to.Writable)); ReasonOf(err) != AccessDenied {
		const why = "the store lets a tenant's temporary keys see other tenants' folders, so it cannot be shared"
		return Config{}, cmp.Or[error](err, &Failure{Reason: NotConfined, message: why, steady: why})
	}
	return config, nil
}

func (b *Bucket) assumeRole(ctx context.Context, region string, to Confinement) (Keys, error) {
	own := b.keys.value.Load()
	if own == nil {
		return Keys{}, errors.New("there are no keys to make them from")
	}
	endpoint := b.client.EndpointURL().String()
	if s3utils.IsAmazonEndpoint(*b.client.EndpointURL()) {
		endpoint = "https://sts." + region + ".amazonaws.com"
	}
	client := &http.Client{Transport: b.calls, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	if deadline, has := ctx.Deadline(); has {
		client.Timeout = time.Until(deadline)
	}
	made, err := (&credentials.STSAssumeRole{Client: client, STSEndpoint: cmp.Or(to.STSEndpoint, endpoint), Options: credentials.STSAssumeRoleOptions{
		AccessKey: own.AccessKeyID, SecretKey: own.SecretAccessKey, SessionToken: own.SessionToken, Location: region,
		Policy: b.policy(to), DurationSeconds: int(ConfinedLife.Seconds()), RoleARN: to.RoleARN, RoleSessionName: to.Session,
	}}).Retrieve()
	if err == nil && (made.AccessKeyID == "" || made.AccessKeyID == own.AccessKeyID) {
		err = errors.New("the store made none")
	}
	return Keys{ID: made.AccessKeyID, Secret: made.SecretAccessKey, SessionToken: made.SessionToken}, err
}

type policyStatement struct {
	Effect           string
	Action, Resource []string
	Condition        *prefixCondition `json:",omitempty"`
}

type prefixCondition struct {
	StringLike struct {
		Prefix []string `json:"s3:prefix"`
	}
}

func (b *Bucket) policy(to Confinement) string {
	bucket := "arn:aws:s3:::" + b.name
	if partition := arnPartition.FindString(to.RoleARN); partition != "" {
		bucket = partition + "s3:::" + b.name
	}
	var listable prefixCondition
	var objects []string
	for _, folder := range append([]string{to.Writable}, to.Readable...) {
		listable.StringLike.Prefix = append(listable.StringLike.Prefix, b.prefix+folder+"/*")
		objects = append(objects, bucket+"/"+b.prefix+folder+"/*")
	}
	text, _ := json.Marshal(struct { // It has only text.
		Version   string
		Statement []policyStatement
	}{"2012-10-17", []policyStatement{
		{Effect: "Allow", Action: []string{"s3:ListBucket"}, Resource: []string{bucket}, Condition: &listable},
		{Effect: "Allow", Action: []string{"s3:GetObject"}, Resource: objects},
		{Effect: "Allow", Action: []string{"s3:PutObject", "s3:DeleteObject"}, Resource: objects[:1]},
	}})
	return string(text)
}

var arnPartition = regexp.MustCompile(`^arn:aws[a-z-]*:`)
