package browsertest

import "testing"

func TestTheWorkersPageFollowsThisMachine(t *testing.T) {
	b := Open(t, Serve(t).URL)
	b.Visit("/")
	b.Click(`.masthead [href="/workers"]`)
	b.WaitFor("#memory tbody td")
	wantText(b, "#workers", "this server")
	wantText(b, "#network thead", "Packets in")
	wantText(b, "#join", "--accept-workers")
	// The line of a load average gains its second point.
	b.WaitFor(`.load-graph path.load-0[d*="L"]`)
}
