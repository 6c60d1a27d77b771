/**
 * Tools are described in English even where requests are not. Each English word is followed by its Chinese and, for the
 * commonest, other languages. Accents are left off, and unspaced scripts are given as one pair of characters.
 */
export const TRANSLATIONS = `
query: 查询; find: 查找 찾아 encontrar encuentra encontre trouver finde finden
search: 搜索 検索 검색 buscar busca busque procurar chercher rechercher suche suchen cari
get: 获取 取得 조회 obtener obter obtenir; view: 查看; read: 读取; list: 列出 列表 一覧 목록 listar lista daftar
create: 创建 新建 作成 생성 crear crea criar crie creer erstellen erstelle buat
add: 添加 追加 추가 agregar anadir adicionar ajouter hinzufugen tambah; generate: 生成
delete: 删除 削除 삭제 eliminar borrar excluir apagar supprimer loschen hapus; remove: 移除
update: 修改 更新 変更 수정 변경 actualizar atualizar cambiar alterar andern ubah; edit: 编辑; set: 设置; save: 保存
write: 写入; send: 发送 送信 전송 enviar envia envoyer senden kirim; upload: 上传; download: 下载; open: 打开
close: 关闭; start: 启动; stop: 停止; cancel: 取消; run: 运行 実行 실행 ejecutar executar ausfuhren; execute: 执行
restart: 重启; deploy: 部署; install: 安装; copy: 复制; move: 移动; merge: 合并; commit: 提交; branch: 分支
repository: 仓库; pull: 拉取; request: 请求; issue: 问题; comment: 评论; label: 标签; version: 版本; release: 发布
code: 代码; file: 文件 파일 archivo arquivo fichier datei; directory: 目录; document: 文档; data: 数据; table: 表格
log: 日志; error: 错误; status: 状态; configuration: 配置; command: 命令
user: 用户 usuario utilisateur benutzer pengguna; account: 账户 账号; password: 密码; login: 登录
permission: 权限; team: 团队; project: 项目; task: 任务; notification: 通知; page: 页面; webpage: 网页; website: 网站
link: 链接; browse: 浏览; click: 点击; input: 输入; screenshot: 截图; network: 网络; service: 服务; device: 设备
email: 邮件 메일 correo courriel; message: 消息 메시 mensaje mensagem nachricht pesan; sms: 短信; phone: 电话
contact: 联系; calendar: 日历 予定 일정 calendario calendrier kalender jadwal; schedule: 日程
meeting: 会议 会議 회의 reuniao treffen rapat; reminder: 提醒; alarm: 闹钟; note: 笔记
time: 时间 時間 시간 hora heure uhrzeit waktu; date: 日期
weather: 天气 天気 天氣 날씨 clima tiempo meteo wetter cuaca tiet погода
temperature: 温度 气温 気温 온도 temperatura suhu; rain: 下雨; forecast: 预报 予報 예보 pronostico previsao vorhersage
air: 空气; map: 地图; route: 路线; address: 地址 住所 주소 direccion endereco adresse alamat; location: 位置
city: 城市 都市 도시 ciudad cidade ville stadt kota; flight: 航班 机票 항공 vuelo voo flug penerbangan; train: 火车
hotel: 酒店; restaurant: 餐厅; book: 预订 予約 예약 reservar reserva buchen; travel: 旅游; taxi: 打车; parcel: 快递
order: 订单 注文 주문 pedido commande bestellung pesanan
product: 商品 产品 상품 producto produto produit produkt produk
price: 价格 価格 가격 precio preco prix preis harga; buy: 购买 購入 구매 comprar acheter kaufen beli
pay: 支付 결제 pagar pago pagamento bezahlen bayar; refund: 退款; invoice: 发票; inventory: 库存
customer: 客户 顧客 고객 cliente kunde pelanggan; balance: 余额; stock: 股票 股价; currency: 汇率; bank: 银行
transfer: 转账; news: 新闻 뉴스 noticias actualites nachrichten berita; music: 音乐 音楽 음악 musica musique musik
song: 歌曲 노래 cancion chanson lagu; play: 播放; movie: 电影 映画 영화 pelicula; video: 视频
image: 图片 画像 사진 imagen imagem bild gambar; photo: 照片
translate: 翻译 翻訳 번역 traducir traduzir traduire ubersetzen terjemahkan
calculate: 计算 計算 계산 calcular calcula calculer berechnen hitung; convert: 转换; analyze: 分析
summarize: 总结; statistics: 统计; report: 报告; recommend: 推荐; history: 历史; ticket: 工单; alert: 告警 警报
server: 主机; monitor: 监控; company: 公司 会社 회사 empresa entreprise; employee: 员工; approve: 审批
`;
