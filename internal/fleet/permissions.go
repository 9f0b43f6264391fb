package fleet

import (
	"crypto/subtle"
	"sync/atomic"

	"github.com/nats-io/nats-server/v2/server"
)

// workerPermissions allow taking work and returning results, and nothing else.
// docs/workers.md repeats them for those who bring their own NATS.
var workerPermissions = server.Permissions{
	Publish: &server.SubjectPermission{Allow: []string{
		reportSubject,

		"$JS.API.CONSUMER.INFO." + workStream + ".*",
		"$JS.API.CONSUMER.MSG.NEXT." + workStream + ".*",
		"$JS.ACK." + workStream + ".>",

		"$JS.API.STREAM.INFO.OBJ_" + inputBucket,
		"$JS.API.DIRECT.GET.OBJ_" + inputBucket + ".>",
		"$JS.API.CONSUMER.CREATE.OBJ_" + inputBucket + ".>",
		"$JS.API.CONSUMER.DELETE.OBJ_" + inputBucket + ".*",
		"$JS.FC.OBJ_" + inputBucket + ".>",

		returnSubjects + "*",
		"$JS.API.STREAM.INFO.OBJ_" + outputBucket,
		"$JS.API.DIRECT.GET.OBJ_" + outputBucket + ".$O." + outputBucket + ".M.*",
		"$O." + outputBucket + ".>",
	}},
	Subscribe: &server.SubjectPermission{Allow: []string{workerInboxes + ".>"}},
}

const workerUser = "worker"

// A doorkeeper admits the server's own connection, and workers with the current secret.
type doorkeeper struct {
	own     string
	workers atomic.Pointer[string]
}

// Check is called by NATS for each new connection.
func (d *doorkeeper) Check(client server.ClientAuthentication) bool {
	knows := func(secret string) bool {
		return subtle.ConstantTimeCompare([]byte(client.GetOpts().Password), []byte(secret)) == 1
	}
	if knows(d.own) {
		return true
	}
	if client.GetTLSConnectionState() == nil || !knows(*d.workers.Load()) {
		return false
	}
	client.RegisterUser(&server.User{Username: workerUser, Permissions: &workerPermissions})
	return true
}
