package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"math/bits"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// A jobSet has a bit for each job.
type jobSet []uint64

func (s jobSet) has(job int) bool { return job/64 < len(s) && s[job/64]>>(job%64)&1 != 0 }

func (s jobSet) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// slice returns at most limit of the jobs in order, after the first skip.
func (s jobSet) slice(skip, limit int) (jobs []int) {
	for i, word := range s {
		if ones := bits.OnesCount64(word); skip >= ones {
			skip -= ones
			continue
		}
		for ; word != 0; word &= word - 1 {
			if len(jobs) == limit {
				return jobs
			}
			if skip > 0 {
				skip--
			} else {
				jobs = append(jobs, 64*i+bits.TrailingZeros64(word))
			}
		}
	}
	return jobs
}

// A shortlist is some jobs that hold a page, which begins after the first skip of them in its order.
type shortlist struct {
	jobs []int
	skip int
}

// shortlistJobs returns nil if the page lies too deep in its order for the index.
func (r *Result) shortlistJobs(ctx context.Context, x *jobIndex, matches jobSet, total int, page Page) (*shortlist, error) {
	list := slices.IndexFunc(x.Leaders, func(l leaderList) bool { return l.Sort == page.Sort && l.Descending == page.Descending })
	switch {
	case page.Offset >= total:
		return &shortlist{}, nil
	case page.Limit <= 0:
		return nil, nil
	case page.Sort == "job" && page.Descending:
		end := total - page.Offset
		return &shortlist{jobs: matches.slice(max(end-page.Limit, 0), min(end, page.Limit))}, nil
	case list < 0:
		return &shortlist{jobs: matches.slice(page.Offset, page.Limit)}, nil
	}
	var leaders []int
	if err := r.decodePart(ctx, x.Leaders[list].Row, &leaders); err != nil {
		return nil, err
	}
	leaders = slices.DeleteFunc(leaders, func(job int) bool { return !matches.has(job) })
	if end := min(page.Offset+page.Limit, total); end <= len(leaders) {
		return &shortlist{jobs: leaders[page.Offset:end]}, nil
	}
	if total <= shortcutSizes.sortedJobs {
		return &shortlist{matches.slice(0, total), page.Offset}, nil
	}
	return nil, nil
}

// searchJobs returns those that have every word, in their name or their kind.
func (r *Result) searchJobs(ctx context.Context, x *jobIndex, search string) (jobSet, error) {
	matches, words := make(jobSet, (x.Jobs+63)/64), searchWords(search)
	if len(words) == 0 {
		for i := range matches {
			matches[i] = 1<<min(64, x.Jobs-64*i) - 1
		}
		return matches, nil
	}
	s := jobSearch{all: 1<<len(words) - 1, ofKind: make([]uint32, len(x.Kinds)), inNames: map[uint32][]byte{}}
	for i, text := range words {
		word := lowered(text)
		if !slices.ContainsFunc(word, func(c byte) bool { return !x.Letters[c] }) {
			s.inNames[1<<i] = word
		}
		for k, kind := range x.Kinds {
			if bytes.Contains(lowered(kind), word) {
				s.ofKind[k], s.inKinds = s.ofKind[k]|1<<i, true
			}
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostReaders))
	for first := 0; first < x.Jobs; first += x.InPart {
		group.Go(func() error {
			return s.inPart(ctx, r, x.FirstPart+int64(2*first/x.InPart), min(x.InPart, x.Jobs-first), matches[first/64:])
		})
	}
	return matches, group.Wait()
}

// A jobSearch has a bit for each word.
type jobSearch struct {
	all     uint32
	ofKind  []uint32
	inKinds bool
	inNames map[uint32][]byte // the words that some name may have
}

func (s *jobSearch) inPart(ctx context.Context, r *Result, row int64, jobs int, matches jobSet) (err error) {
	found := make([]uint32, jobs)
	if len(s.inNames) > 0 {
		err = r.readPart(ctx, row, func(names []byte) error { return s.searchNames(names, found) })
	}
	if s.inKinds && err == nil {
		err = r.readPart(ctx, row+1, func(kinds []byte) error { return s.searchKinds(kinds, found) })
	}
	for job, words := range found {
		if words == s.all {
			matches[job/64] |= 1 << (job % 64)
		}
	}
	return err
}

func (s *jobSearch) searchNames(names []byte, found []uint32) error {
	for bit, word := range s.inNames {
		for job, rest := 0, names; ; job++ {
			at := bytes.Index(rest, word)
			if at < 0 {
				break
			}
			end := bytes.IndexByte(rest[at:], '\n')
			if job += bytes.Count(rest[:at], []byte{'\n'}); end < 0 || job >= len(found) {
				return errDamagedPart
			}
			found[job], rest = found[job]|bit, rest[at+end+1:]
		}
	}
	return nil
}

func (s *jobSearch) searchKinds(kinds []byte, found []uint32) error {
	for job := range found {
		kind, size := binary.Uvarint(kinds)
		if size <= 0 || kind >= uint64(len(s.ofKind)) {
			return errDamagedPart
		}
		found[job], kinds = found[job]|s.ofKind[kind], kinds[size:]
	}
	return nil
}
