package fleet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// streams are the server's handles on what JetStream holds.
type streams struct {
	js              jetstream.JetStream
	work, returns   jetstream.Stream
	inputs, outputs bucket
	returned        jetstream.Consumer
}

// A bucket is an object store with the stream beneath it, which also holds what unfinished transfers left.
type bucket struct {
	jetstream.ObjectStore
	stream jetstream.Stream
}

// openStreams creates what is missing. The owner names the data folder.
func openStreams(ctx context.Context, js jetstream.JetStream, owner string, lease time.Duration) (s streams, err error) {
	if found, err := js.Stream(ctx, workStream); err == nil && found.CachedInfo().Config.Metadata["owner"] != owner {
		return s, fmt.Errorf("another data folder uses this NATS account; give each its own, or delete the stream %s", workStream)
	}
	s.js = js
	if s.work, err = js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name: workStream, Subjects: []string{workSubjects + ">"}, Retention: jetstream.WorkQueuePolicy, Metadata: map[string]string{"owner": owner},
	}); err != nil {
		return s, err
	}
	for _, lane := range lanes {
		if _, err := s.work.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: string(lane), FilterSubject: workSubjects + string(lane) + ".*", AckWait: lease, MaxAckPending: -1, MaxWaiting: 100_000,
		}); err != nil {
			return s, err
		}
	}
	if s.returns, err = js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name: returnStream, Subjects: []string{returnSubjects + "*"}, Retention: jetstream.WorkQueuePolicy,
	}); err != nil {
		return s, err
	}
	// A new consumer is sent at once whatever the last server had not acknowledged.
	const consumer = "server"
	if err := s.returns.DeleteConsumer(ctx, consumer); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return s, err
	}
	if s.returned, err = s.returns.CreateConsumer(ctx, jetstream.ConsumerConfig{Durable: consumer, AckWait: time.Hour, MaxAckPending: 2 * mostSettled}); err != nil {
		return s, err
	}
	if s.inputs, err = openBucket(ctx, js, inputBucket); err == nil {
		s.outputs, err = openBucket(ctx, js, outputBucket)
	}
	return s, err
}

func openBucket(ctx context.Context, js jetstream.JetStream, name string) (b bucket, err error) {
	if b.ObjectStore, err = js.CreateOrUpdateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: name}); err == nil {
		b.stream, err = js.Stream(ctx, "OBJ_"+name)
	}
	return b, err
}

// subjectsOf counts a stream's messages by subject.
func subjectsOf(ctx context.Context, stream jetstream.Stream) (map[string]uint64, error) {
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(">"))
	if err != nil {
		return nil, err
	}
	return info.State.Subjects, nil
}

// download returns an object's content, whose last read fails unless its checksum holds.
// Reading gives up when the context ends, or at under 100 kB a second.
func download(ctx context.Context, objects jetstream.ObjectStore, name string) (io.ReadCloser, error) {
	info, err := objects.GetInfo(ctx, name)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute+time.Duration(info.Size/100_000)*time.Second)
	object, err := objects.Get(ctx, name)
	if err != nil {
		cancel()
		return nil, err
	}
	// The client's own reader notices a context's deadline but not its cancellation, nor a sender that has stopped.
	content, pipe := io.Pipe()
	context.AfterFunc(ctx, func() { pipe.CloseWithError(ctx.Err()) })
	go func() {
		defer cancel()
		defer object.Close()
		_, err := io.Copy(pipe, object)
		pipe.CloseWithError(err)
	}()
	return content, nil
}
