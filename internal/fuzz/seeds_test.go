package fuzz

// A seed is a small, good file of a format.
type seed struct{ format, text string }

var (
	nativeSeeds = []seed{
		{"csv", "job,task,submit,duration,estimate,limit,cpu,memory,gpu,count,gang,parents,parent_bytes,label,user,queue,priority,deadline,res:fpga\n" +
			"j,a,0,10,12,20,1,512,0,2,false,,,ssd,ada,q,1,100,1\nj,b,0,1h,,,500m,2GiB,0.5,1,,a,1000,,ada,q,1,100,0\nk,c,5,0:01:30,,,2,1,1,3,true,j/b,,x|y,bob,r,,,\n"},
		{"csv", "Jobs of May\r\n\r\nSubmit;Duration (min);CPU;Memory [GB];User\r\n31.05.2024 12:00;1,5;2;1.024,5;\"a;b\"\r\n2024-06-01T00:00:00Z;3;1;4;'=x\r\nTotal;4,5;3;;\r\n"},
		{"csv", "duration\tcpu\tmemory_share\trecorded_start\tcpu_used\tam_cpu\tam_memory\treservation\n# note\n1e3\t1\t0.25\t7\t0.5\t1\t1024\tr\n"},
	}
	swfSeeds = []seed{
		{"swf", "; MaxNodes: 4\n; MaxProcs: 64\n; UnixStartTime: 1000\n1 0 5 100 6 50 512 4 200 2048 1 12 1 -1 3 -1 -1 -1\n2 10 -1 1.5 1 -1 -1 1 -1 -1 0 2 1 -1 1 1 1 10\n"},
	}
	slurmSeeds = []seed{
		{"sacct", "JobID|User|Partition|Submit|Start|End|Elapsed|Timelimit|State|NNodes|NCPUS|AllocTRES|ReqMem|TotalCPU|MaxRSS\n" +
			"1_2|ada|gpu|2024-01-01T00:00:00|2024-01-01T00:01:00|2024-01-01T01:01:00|01:00:00|1-00:00:00|COMPLETED|2|8|cpu=8,mem=16G,node=2,gres/gpu:a100=2|2Gc|30:00.500|\n" +
			"1_2.batch|||2024-01-01T00:01:00|2024-01-01T00:01:00|2024-01-01T01:01:00|01:00:00||COMPLETED|1|4|cpu=4||10:00|100K\n" +
			"3|bob|cpu|2024-01-01T00:00:00|None|Unknown|00:00:00|UNLIMITED|CANCELLED by 5|1|1||1Gn||\n"},
		{"sacct", "JobID           JobName  Partition  AllocCPUS    Elapsed      State \n------------ ---------- ---------- ---------- ---------- ---------- \n" +
			"7                  test      debug          2   00:00:10  COMPLETED \n"},
	}
	jsonSeeds = []seed{
		{"sls", `{"num.nodes":2,"num.racks":1}` + "\n" + `{"am.type":"mapreduce","job.start.ms":0,"job.end.ms":9,"job.queue.name":"q","job.id":"j","job.user":"u","job.count":2,"job.tasks":[` +
			`{"count":2,"container.start.ms":1,"container.end.ms":5,"container.type":"map","container.memory-mb":512},{"container.duration.ms":4,"container.type":"reduce","container.vcores":2}]}`},
		{"rumen", `{"jobID":"j","user":"u","queue":"q","submitTime":1,"mapTasks":[{"taskID":"m","attempts":[{"result":"SUCCESS","startTime":2,"finishTime":5}]}],` +
			`"reduceTasks":[{"taskID":"r","attempts":[{"result":"SUCCESS","startTime":5,"finishTime":9}]}]}`},
		{"batsim", `{"nb_res":4,"jobs":[{"id":1,"subtime":0,"walltime":50,"res":2,"profile":"s"}],"profiles":{"d":{"type":"delay","delay":2.5},"s":{"type":"composed","repeat":2,"seq":["d","d"]}}}`},
		{"philly", `[{"status":"Pass","vc":"v","jobid":"j","user":"u","submitted_time":"2017-10-07 01:11:39","attempts":[` +
			`{"start_time":"2017-10-07 01:12:09","end_time":"2017-10-07 01:13:23","detail":[{"ip":"m1","gpus":["gpu0","gpu1"]}]}]}]`},
		{"wfformat", `{"name":"w","schemaVersion":"1.5","workflow":{"specification":{"tasks":[{"id":"a","parents":[],"children":["b"],"outputFiles":["f"]},{"id":"b","parents":["a"],"inputFiles":["f"]}],` +
			`"files":[{"id":"f","sizeInBytes":10}]},"execution":{"tasks":[{"id":"a","runtimeInSeconds":1.5,"coreCount":2},{"id":"b","runtimeInSeconds":2,"memoryInBytes":1e6}]}}}`},
		{"wfformat", `{"schemaVersion":"1.3","workflow":{"tasks":[{"name":"a","runtime":1,"cores":1,"parents":[],"files":[{"link":"output","name":"f","size":3}]}]}}`},
	}
	workflowSeeds = []seed{
		{"dax", `<?xml version="1.0"?><adag name="w"><job id="a" runtime="1.5"><uses file="f" link="output" size="10"/></job>` +
			`<job id="b" runtime="2"><uses file="f" link="input" size="10"/></job><child ref="b"><parent ref="a"/></child></adag>`},
		{"psplib", "********\njobs (incl. supersource/sink ):  3\nRESOURCES\n  - renewable : 1 R\n  - nonrenewable : 0 N\n********\n" +
			"PROJECT INFORMATION:\npronr. #jobs rel.date duedate tardcost MPM-Time\n1 1 0 5 1 5\n********\n" +
			"PRECEDENCE RELATIONS:\njobnr. #modes #successors successors\n1 1 1 2\n2 1 1 3\n3 1 0\n********\n" +
			"REQUESTS/DURATIONS:\njobnr. mode duration R 1\n--------\n1 1 0 0\n2 1 5 2\n3 1 0 0\n********\nRESOURCEAVAILABILITIES:\n R 1\n 4\n********\n"},
		{"gwf", "WorkflowID, JobID, SubmitTime, RunTime, NProcs, ReqNProcs, Dependencies\n0, 1, 0, 5, 1, 1,\n0, 2, 0, 7, 2, 2, 1\n"},
	}
	cloudSeeds = []seed{
		{"alibaba2018", "M1,2,j_1,1,Terminated,10,20,100,0.3\nR2_1,1,j_1,1,Terminated,20,25,50,0.2\ntask_x,1,j_2,12,Failed,5,0,,\n"},
		{"alibaba2017", "10,20,1,1,3,Terminated,100,0.01\n"},
		{"alibaba-gpu2023", "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,scheduled_time\np,6000,1024,1,460,T4|P100,LS,Running,0,90,2\n"},
		{"alibaba-gpu2025", "instance_sn,role,app_name,cpu_request,cpu_limit,gpu_request,gpu_limit,rdma_request,rdma_limit,memory_request,memory_limit,disk_request,disk_limit," +
			"max_instance_per_node,creation_time,scheduled_time,deletion_time\ni,HN,a,8,8,1,1,1,1,40,40,10,10,-1,1,2,9\n"},
		{"google2011", "600000000,,1,0,,0,AAAAAAAAAAAAAAAAAAAAAA==,1,2,0.1,0.2,0.01,0\n601000000,,1,0,5,1,AAAAAAAAAAAAAAAAAAAAAA==,1,2,0.1,0.2,0.01,0\n" +
			"609000000,,1,0,5,4,AAAAAAAAAAAAAAAAAAAAAA==,1,2,0.1,0.2,0.01,0\n"},
		{"azure", "v,s,d,0,300,90.5,10,50,Interactive,2,3.5\nw,s,d,0,600,9,1,5,Unknown,>24,>64\n"},
	}
	clusterSeeds = []seed{
		{"kubectl", `{"items":[{"kind":"Node","metadata":{"name":"n","labels":{"a":"b"}},"spec":{"taints":[]},"status":{"allocatable":{"cpu":"3500m","memory":"8Gi","nvidia.com/gpu":"2"}}}]}`},
		{"sls-nodes", `{"rack":"r","nodes":[{"node":"a"},{"node":"b","memory-mb":1024,"vcores":2}]}`},
		{"rumen-topology", `{"name":"<root>","children":[{"name":"r","children":[{"name":"a","children":[]}]}]}`},
		{"yarn-nodes", "Total Nodes:1\n Node-Id\t Node-State\tNode-Http-Address\tNumber-of-Running-Containers\na:1\t RUNNING\t a:8042\t 0\n" +
			"Detailed Node Information :\n\tConfigured Resources : <memory:8192, vCores:8>\n\tNode-Labels : x\n"},
		{"sinfo", "NODELIST|CPUS|MEMORY|GRES|PARTITION|STATE|AVAIL_FEATURES\nn[01-03,7]|8|1000+|gpu:a100:2(S:0-1)|main*|idle|ib,ssd\n"},
		{"sinfo", "NODELIST NODES PARTITION STATE CPUS S:C:T MEMORY\nr[1-2]n[1-2] 4 debug mix 4 1:2:2 2000\n"},
		{"alibaba-machines", "m_1,0,1,2,96,100,USING\n"},
		{"alibaba-gpu-nodes", "sn,cpu_milli,memory_mib,gpu,model\nn,64000,1024,2,T4\n"},
		{"google-machines", "0,5,0,AAAAAAAAAAAAAAAAAAAA=,0.5,0.25\n9,5,2,AAAAAAAAAAAAAAAAAAAA=,1,0.25\n"},
		{"philly-machines", "machineId,number of GPUs,single GPU mem\nm1,8, 24GB\n"},
		{"alea-machines", "1\tzewura\t20\t80\t1\t500000000\n"},
		{"yaml", clusterYAML},
	}
)

const clusterYAML = `bandwidth: 25Gbit/s
groups:
  - &a {nodes: 2, cpu: 96, memory: 512GiB, gpu: 8, resources: {licence: 2}, speed: 1.5, labels: [a100, ssd], rack: r1}
  - *a
  - cpu: 500m
    names: [g1, g2]
`

const experimentYAML = `name: Load
traces:
  - logs/a.swf
  - {generator: arrivals, set: {jobs: 20}, label: made}
clusters: ["nodes=100,cpu=1"]
policies:
  - fcfs
  - policy: easy
    options: {order: [arrival, shortest]}
load: [0.8, 1]
seeds: 1..3
ties: one-by-one
transforms: {first: 10, from: 1h, users: [ada], noise: 2}
`

const reservationsYAML = `reservations:
  - name: nightly
    queue: root.batch
    arrival: 1h
    deadline: 3h
    interpreter: ordered
    stages:
      - {memory: 2GB, vcores: 1, containers: 20, concurrency: 10, duration: 30min}
`

const capacityXML = `<?xml version="1.0"?><configuration><!-- c -->
<property><name>yarn.scheduler.capacity.root.queues</name><value>a,b</value></property>
<property><name>yarn.scheduler.capacity.root.a.capacity</name><value>${x}</value></property>
<property><name>yarn.scheduler.capacity.root.b.capacity</name><value>40</value></property>
<property><name>yarn.scheduler.capacity.root.b.maximum-allocation</name><value>memory=1Gi,vcores=2</value></property>
<property><name>yarn.scheduler.capacity.queue-mappings</name><value>u:ada:a,u:%user:b</value></property>
<property name="x" value="60"/>
</configuration>`

const fairXML = `<allocations><!-- c -->
<queue name="a" type="parent"><weight>2</weight><minResources>1024 mb, 1 vcores</minResources><maxResources>50% cpu, 20% memory</maxResources>
<queue name="b"><schedulingPolicy>fifo</schedulingPolicy><maxAMShare>0.5</maxAMShare><maxResources>vcores=2, memory-mb=10</maxResources></queue></queue>
<user name="ada"><maxRunningApps>2</maxRunningApps></user>
<queuePlacementPolicy><rule name="specified" create="false"/><rule name="nestedUserQueue"><rule name="default" queue="a"/></rule></queuePlacementPolicy>
</allocations>`
