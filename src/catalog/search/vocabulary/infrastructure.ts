/** Clusters, clouds, machines, monitoring and security. */
export const infrastructure: string = `
# containers
kubernetes, k8s, kubectl, kube < eks, gke, aks, openshift, minikube, k3s > cluster, pod
cluster, 集群 丛集 > kubernetes, node
pod, 容器组 < workload, crashloop, crashloopbackoff > container, kubernetes
container, docker, 容器 < podman, compose, dockerfile, containerized > image, pod
container image, docker image, 镜像 映像 < registry, dockerhub > docker
deployment, deploy, 部署 布署 < ship, roll out, go live, put online, host, hosting, statefulset, daemonset, 上线 > release
rollout, 滚动更新 < rolling update, rolling restart, canary, roll back, bad release > deployment
scale, replica, 扩容 缩容 副本 扩缩容 伸缩 < scale up, scale down, autoscale, more instances, more copies, instances, capacity, handle load, 副本数 扩展 > deployment
namespace, 命名空间 名称空间 > kubernetes
node, 节点 < worker, cordon, drain, uncordon, taint, maintenance > cluster
helm, chart > kubernetes, release, install
manifest, yaml, 清单文件 < kustomize, configmap, crd, spec > apply, resource
context, 上下文 < kubeconfig, which cluster, current cluster
port forward, tunnel, 端口转发 隧道 < expose, ngrok, localhost, reach locally, proxy, 内网穿透 > port
ingress, load balancer, gateway, 负载均衡 网关 < reverse proxy, nginx > service
volume, 卷 存储卷 < pvc, mount, 挂载 > storage
secret, configmap, 配置项 > kubernetes, config
exec, attach, 进入容器 < shell into, ssh into, run inside, get inside, command inside > container, command

# cloud
cloud, 云 云端 云服务 < aws, azure, gcp, google cloud, amazon web services, aliyun, digitalocean, 阿里云 腾讯云 > infrastructure
instance, virtual machine, vm, server, 实例 虚拟机 服务器 伺服器 主机 < ec2, droplet, vps, host, box, machine, compute
bucket, object storage, s3, 存储桶 对象存储 < blob, oss, r2, gcs, minio > storage, file
serverless, lambda, cloud function, 云函数 无服务器 < edge function, worker > function
infrastructure, terraform, 基础设施 < iac, pulumi, cloudformation, cdk, ansible, stack, provision, devops, 运维
hosting, 托管 < vercel, netlify, heroku, cloudflare, railway, static site > deploy, website
region, zone, 区域 地域 < datacenter, data center, 可用区 机房
message queue, broker, 消息队列 < kafka, rabbitmq, sqs, pubsub, mqtt, consumer, producer > queue, topic
cost, billing, 费用 成本 账单 < spend, spending, bill, charges, 花费 计费
environment, 环境 < staging, production, prod, preview, sandbox, 生产 线上 测试环境
dyno, addon > app, hosting
cdn, edge, 内容分发 < cloudfront, fastly, purge cache > cache
maintenance, 维护 < maintenance mode, downtime window
snapshot, image, ami, 快照 镜像 > instance, backup

# networks
network, 网络 网路 < traffic, connectivity, lan, vpc, subnet, wifi, bandwidth, 流量 带宽
domain, 域名 网域 < hostname, whois, registrar, tld, subdomain, domain name > dns, website
dns, 域名解析 < cname, nameserver, mx, nslookup, dig > domain, record
ip, ip address < ipv4, ipv6, cidr > network
port, 端口 连接埠 < socket, listening
ping, health, healthcheck, 健康检查 连通性 < alive, reachable, up and running, responding, uptime, heartbeat, is up, is down, responsive, 存活 > status, connection
proxy, vpn, 代理 > network
firewall, 防火墙 < security group, waf, acl > rule, network
certificate, ssl, tls, 证书 凭证 < cert, https, x509

# machine
shell, terminal, command, 终端 命令 命令行 指令 < bash, zsh, cli, cmd, powershell, command line, console, ssh, tmux > execute
process, 进程 行程 < pid, running program, task manager, ps
system, operating system, os, 系统 操作系统 作业系统 < linux, windows, macos, ubuntu, computer, machine, laptop, pc, 电脑 计算机
environment variable, env, environment, 环境变量 环境变数 环境 < env var, dotenv > config
cpu, processor, 处理器 < cores, load average, gpu
memory, ram, heap, 内存 记忆体 堆 < leak, memory leak, oom, out of memory, garbage collection, allocation, 内存泄漏
disk, storage, 磁盘 硬盘 存储 磁碟 < drive, free space, ssd, 空间
clipboard, 剪贴板 剪贴簿 < paste, copied, pasteboard, 粘贴
desktop, screen, window, 桌面 屏幕 窗口 萤幕 视窗 < display, monitor
cron, scheduled task, 定时任务 < crontab, recurring, periodic, every day, cronjob, 定时 排程 > schedule
mobile, phone, device, 手机 设备 移动端 装置 < android, ios, iphone, ipad, tablet, smartphone, simulator, emulator, adb, 安卓 平板 模拟器
uptime, 运行时间 < how long running, boot time > system
battery, 电池 电量 < charging, power
service, daemon, systemd, 守护进程 < systemctl, background service > process
hardware, 硬件 硬体 < firmware, driver, usb, chip, 固件 驱动 > device

# monitoring
log, logs, logging, 日志 纪录 < stdout, stderr, output, printed, tail, syslog, what happened, printing, spit out, 运行记录 > error, console
metric, 指标 监控指标 < prometheus, promql, time series, gauge, telemetry, cloudwatch, throughput > monitor
observability, monitoring, apm, 可观测性 监控 < datadog, grafana, new relic, splunk, sentry, loki, kibana, dynatrace > metric, log
dashboard, 仪表盘 仪表板 面板 < panel, 大盘 看板 > chart
trace, tracing, span, 链路 追踪 < jaeger, opentelemetry > performance
incident, outage, 事故 故障 < downtime, on call, oncall, pagerduty, postmortem, escalation, 宕机 值班 > alert
performance, 性能 效能 < speed, fast, slow, perf, profiling, profiler, benchmark, load time, efficiency, bottleneck, sluggish, 速度 > trace
crash, 崩溃 闪退 < exception, panic, segfault, unhandled, crashlytics, bugsnag, rollbar, sentry, 挂了 > error, issue
alert, alarm, 告警 报警 < page, firing, silence, acknowledge, threshold, 阈值 > monitor
anomaly, 异常检测 < spike, outlier, unusual, abnormal, 突增
slo, sla, availability, 可用性 < error budget, reliability

# security
security, 安全 资安 < secure, cybersecurity, safe, threat, attack, hack, hacker, risk, infosec, pentest, 威胁 攻击 网络安全
vulnerability, cve, 漏洞 弱点 < exploit, advisory, weakness, security hole, insecure > security, scan
scan, scanner, audit, 扫描 审计 < sweep, probe, nmap, 稽核
malware, virus, 恶意软件 病毒 < phishing, ransomware, trojan, malicious, suspicious, scam, spam, 钓鱼 诈骗 > security
breach, leak, 泄露 < pwned, compromised, hacked, exposed, leaked > security, password
login, log in, sign in, signin, authenticate, auth, authentication, 登录 登入 认证 < oauth, sso, log on, 鉴权 登陆 > account
logout, log out, sign out, 登出 注销 退出登录
signup, sign up, register, 注册 < enroll, create account
password, secret, credential, 密码 密钥 凭据 < token, api key, passphrase, vault, 令牌 金钥 口令
permission, access, role, 权限 角色 授权 < privilege, rbac, iam, grant, allowed, authorize, rights, access control, 访问
encrypt, encryption, decrypt, 加密 解密 < cipher, aes, rsa, pgp
hash, checksum, 哈希 散列 校验和 < md5, sha256, digest, fingerprint
privacy, compliance, 隐私 合规 < gdpr, pii, hipaa, redact, anonymize, 脱敏
mfa, two factor, 2fa, 双因素 < otp, totp, authenticator, verification code, 验证码 > login
osint, reputation, threat intelligence, 威胁情报 < shodan, virustotal, ioc, blocklist, 情报 > security
fraud, 欺诈 < fake, counterfeit, suspicious, 风控 > security
`
