package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"makespanner/internal/cluster"
	"makespanner/internal/sim"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

// clusterImportPath may take a large file: kubectl writes about 15 KB a node.
const clusterImportPath = "/clusters/import"

func (s *Server) clusterAPI(api *echo.Group) {
	api.GET("/clusters", s.apiListClusters)
	api.POST("/clusters", s.apiSaveCluster)
	api.POST(clusterImportPath, s.apiImportCluster)
	api.GET("/clusters/:id", s.apiGetCluster)
	api.PUT("/clusters/:id", s.apiSaveCluster)
	api.DELETE("/clusters/:id", s.apiDelete(store.KindCluster))
	api.GET("/clusters/:id/cluster.yaml", s.sendClusterYAML)
}

type clusterReply struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	cluster.Facts
	Updated time.Time       `json:"updated"`
	Format  string          `json:"format,omitempty"`
	Report  trace.Report    `json:"report,omitzero"`
	Groups  []sim.NodeGroup `json:"groups,omitempty"`
}

func newClusterReply(c store.Cluster) clusterReply {
	return clusterReply{c.ID, c.Name, c.Facts, c.Updated, c.Format, c.Report, c.Cluster.Groups}
}

// findCluster returns the cluster whose id is the text or, for no text, a new one.
func (s *Server) findCluster(c echo.Context, text string) (store.Cluster, error) {
	if text == "" {
		return store.Cluster{}, nil
	}
	id, err := parseID("cluster", text)
	if err != nil {
		return store.Cluster{}, err
	}
	return s.store.Cluster(c.Request().Context(), id)
}

func (s *Server) apiListClusters(c echo.Context) error {
	clusters, err := s.store.Clusters(c.Request().Context())
	if err != nil {
		return err
	}
	replies := make([]clusterReply, len(clusters))
	for i, saved := range clusters {
		replies[i] = newClusterReply(saved)
	}
	return c.JSON(http.StatusOK, echo.Map{"clusters": replies})
}

func (s *Server) apiGetCluster(c echo.Context) error {
	saved, err := s.findCluster(c, c.Param("id"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, newClusterReply(saved))
}

// apiSaveCluster adds a cluster, or changes the fields that are given of one.
func (s *Server) apiSaveCluster(c echo.Context) error {
	saved, err := s.findCluster(c, c.Param("id"))
	if err != nil {
		return err
	}
	var (
		groups []string
		text   string
	)
	if err := readObject(c.Request().Body, map[string]field{
		"name":    {&saved.Name, "text"},
		"cluster": {&groups, groupsExample},
		"yaml":    {&text, "the text of a cluster file"},
	}); err != nil {
		return err
	}
	switch {
	case groups != nil && text != "":
		return badField("yaml", "give either cluster or yaml, not both")
	case text != "":
		if saved.Cluster, err = cluster.ParseYAML([]byte(text)); err != nil {
			return badField("yaml", "%w", err)
		}
	case groups != nil || saved.ID == 0:
		if saved.Cluster, err = cluster.Parse(groups); err != nil {
			return badField("cluster", "%w", err)
		}
	}
	if saved, err = s.store.SaveCluster(c.Request().Context(), saved); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, newClusterReply(saved))
}

func (s *Server) apiImportCluster(c echo.Context) error {
	saved, err := s.importCluster(c)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, newClusterReply(saved))
}

// importCluster saves the cluster in the form's "file" or "text", under its
// "name" or else one made from the file's.
func (s *Server) importCluster(c echo.Context) (store.Cluster, error) {
	form, err := c.MultipartForm()
	if err != nil {
		return store.Cluster{}, badField("file", "send the cluster as the multipart field of this name, as in curl -F file=@nodes.json (%w)", err)
	}
	defer form.RemoveAll() //nolint:errcheck // they are temporary files
	var (
		content  io.Reader = strings.NewReader(c.FormValue("text"))
		fileName string
	)
	if files := form.File["file"]; len(files) > 0 {
		file, err := files[0].Open()
		if err != nil {
			return store.Cluster{}, err
		}
		defer file.Close()
		content, fileName = file, files[0].Filename
	} else if strings.TrimSpace(c.FormValue("text")) == "" {
		return store.Cluster{}, badField("file", "choose a file, or paste its text")
	}
	ctx := c.Request().Context()
	read, err := trace.ReadCluster(ctx, content, trace.Options{Name: fileName})
	if err != nil {
		return store.Cluster{}, err
	}
	if name := strings.TrimSpace(c.FormValue("name")); name != "" {
		return s.store.SaveCluster(ctx, store.Cluster{Name: name, ClusterFile: *read})
	}
	stem := strings.TrimSuffix(strings.TrimSuffix(fileName, ".gz"), ".zst")
	stem = strings.TrimSpace(strings.TrimSuffix(stem, path.Ext(stem)))
	return s.store.AddClusterLike(ctx, store.Cluster{Name: cmp.Or(stem, read.Format), ClusterFile: *read})
}

func (s *Server) sendClusterYAML(c echo.Context) error {
	saved, err := s.findCluster(c, c.Param("id"))
	if err != nil {
		return err
	}
	return sendYAML(c, saved.Name, saved.Cluster)
}

func sendYAML(c echo.Context, name string, nodes sim.Cluster) error {
	const contentType = "application/yaml"
	text, err := cluster.YAML(nodes)
	if err != nil {
		return err
	}
	attach(c, name+".cluster.yaml", contentType)
	return c.Blob(http.StatusOK, contentType, text)
}

const groupsExample = `a list of node groups, such as ["nodes=4,cpu=96,memory=512GiB"]`

// requestedCluster reads a run's "cluster": node groups, or a saved cluster's
// name (text) or id (a number). It has no groups if the request gives none.
func (s *Server) requestedCluster(ctx context.Context, value json.RawMessage) (sim.Cluster, error) {
	var (
		groups []string
		name   string
		id     int64
		saved  store.Cluster
		err    error
	)
	switch {
	case value == nil || json.Unmarshal(value, &groups) == nil:
		if len(groups) > 0 {
			if saved.Cluster, err = cluster.Parse(groups); err != nil {
				err = badField("cluster", "%w", err)
			}
		}
	case json.Unmarshal(value, &id) == nil:
		saved, err = s.store.Cluster(ctx, id)
	case json.Unmarshal(value, &name) == nil:
		saved, err = s.store.ClusterNamed(ctx, name)
	default:
		err = store.ErrNotFound
	}
	if errors.Is(err, store.ErrNotFound) {
		err = badField("cluster", "must be %s, or the name or id of a saved cluster, which %.120s is not", groupsExample, value)
	}
	return saved.Cluster, err
}
