# A whole empirical chapter. Its data are made up, and its Chinese is model-made.
title: 创新试点政策对企业创新的影响
language: zh-Hans
style: thesis
chapter: 4
bibliography: papers.bib
appendix: false
footer: false
formats: [pdf, docx]
tables: {decimals: 3, below: t, statistics: [n, adj_r_squared]}
charts: {black_and_white: true, width: 12, height: 6.5}

dataset:
  path: data/firms.csv
  unit: 企业
  time: 年份
  labels: {创新: 企业创新, 试点: 试点政策, 规模: 企业规模, 负债率: 资产负债率, 收益率: 资产收益率, 研发: 研发强度, 工具: 电话普及率 × 政策后}
  units: {专利: 件, 总资产: 亿元, 研发: "%"}
params:
  controls: [规模, 负债率, 收益率]
transforms:
  - derive: {创新: log(1 + 专利), 规模: log(总资产), 工具: 电话 * (年份 >= 2017)}
  - winsorize: {columns: $controls, share: 0.01}

defaults: {se: {cluster: 城市}, focus: 试点, tests: []}
models:
  steps: 创新 ~ 试点 + csw0($controls) | 企业 + 年份
  base: {formula: 创新 ~ 试点 + $controls | 企业 + 年份, label: 基准, tests: [placebo: 试点]}
  event: {formula: 创新 ~ 试点, estimator: {did: {window: [-4, 4]}}, label: 异质性稳健, focus: ATT, tests: [pretrend]}
  matched:
    from: base
    label: 匹配样本
    weights: match_weight
    transforms: [match: {formula: 试点 ~ $controls, method: kernel}]
    tests: []
  iv: {formula: 创新 ~ $controls | 企业 + 年份 | 试点 ~ 工具, label: 两阶段最小二乘, tests: [weak_instruments]}
  research: 研发 ~ 试点 + $controls | 企业 + 年份
  direct: 创新 ~ 试点 + 研发 + $controls | 企业 + 年份
  owners: {formula: 创新 ~ 试点 + $controls | 企业 + 年份, by: 产权}
  counts: {formula: 专利 ~ 试点 + $controls | 企业 + 年份, estimator: poisson, label: 泊松回归}
  lagged: {formula: 创新 ~ 试点 + lag(规模) + lag(负债率) + lag(收益率) | 企业 + 年份, label: 控制变量滞后}
  short: {formula: 创新 ~ 试点 + $controls | 企业 + 年份, subset: 年份 != 2020, label: 剔除 2020 年}

outputs:
  - text: |
      ## 研究设计
      本章使用 320 家企业 2013—2022 年的面板数据[^1]。试点城市分两批设立，因此采用多期双重差分模型：

      $$Y_{it} = \beta D_{it} + \gamma' X_{it} + \mu_i + \lambda_t + \varepsilon_{it}$$ {#model}

      式 @model 中，$Y_{it}$ 为企业创新，$D_{it}$ 为试点政策，$X_{it}$ 为控制变量，$\mu_i$ 和 $\lambda_t$ 分别为企业和年份固定效应。
      政策在城市层面实施，标准误因而聚类到城市。变量定义见 @variables，描述性统计见 @described，相关系数见 @correlated。

      [^1]: 数据由模拟生成，仅供演示，不对应任何真实的企业或政策。
  - definitions:
      id: variables
      groups: {被解释变量: [创新], 解释变量: [试点], 控制变量: $controls, 机制变量: [研发]}
      text: {试点: 所在城市当年已成为试点取 1，否则取 0, 负债率: 总负债除以总资产, 收益率: 净利润除以总资产, 研发: 研发支出占营业收入的百分比}
  - describe: {columns: [创新, 试点, $controls, 研发], id: described}
  - correlations: {columns: [创新, 试点, $controls, 研发], stars: true, id: correlated}
  - text: |
      ## 基准回归
      @baseline 逐步加入控制变量。在列（4）中，试点政策的系数为 {{ round(base.coef.试点, 3) }}，
      $t$ 值为 {{ round(base.t.试点, 2) }}，即试点使专利数量增加约 {{ round(100 * (exp(base.coef.试点) - 1), 0) }}%。
  - compare: {models: steps, title: 基准回归结果, id: baseline}
  - text: |
      ## 识别检验
      ### 平行趋势检验
      处理时点不同时，双向固定效应估计量可能有偏[@goodman2021]。@dynamic 因而采用异质性稳健的估计量[@callaway2021]。
      政策实施前各期的系数联合为零这一假设未被拒绝（$p = \val{event.tests.pretrend.p_value}$）。
  - event_plot: {models: event, title: 试点政策的动态效应, id: dynamic}
  - text: |
      ### 安慰剂检验
      在城市之间随机置换试点安排，并重新估计式 @model。由 @shuffled 可见，随机得到的系数集中在零附近，真实估计值远在其外。
  - placebo_plot: {model: base, title: 安慰剂检验, id: shuffled}
  - text: |
      ### 倾向得分匹配
      试点城市的企业原本规模较大。按政策实施前的特征进行倾向得分匹配[@rosenbaum1983]后，两组的差异明显缩小（@balanced）。
      匹配样本的估计结果见 @identified 列（1）。
  - balance: {model: matched, title: 匹配前后的平衡性检验, id: balanced}
  - text: |
      ### 工具变量
      试点城市未必是随机选定的。以城市历史上的电话普及率与 2017 年及以后虚拟变量的乘积作为工具变量，
      第一阶段的 $F$ 值为 {{ round(iv.tests.weak_instruments.statistic, 1) }}（@first），第二阶段的结果见 @identified 列（2）。
  - first_stage: {model: iv, title: 第一阶段回归, id: first}
  - compare: {models: [matched, iv], controls: $controls, title: 匹配与工具变量估计, id: identified}
  - text: |
      ## 机制分析
      @channel 列（1）表明，试点提高了企业的研发强度。列（2）加入研发强度后，政策的系数变小。
      研发强度本身可能内生，因此列（2）只是提示性的证据[@jiang2022]。
  - compare: {models: [research, direct], controls: $controls, title: 研发投入机制, id: channel}
  - text: |
      ## 异质性分析
      @ownership 按产权性质分组。试点对非国有企业的作用更大，表中同时给出了组间系数差异的检验。
  - compare: {models: owners, controls: $controls, difference: 试点, title: 产权性质的异质性, id: ownership}
  - text: |
      ## 稳健性检验
      @robust 依次改用泊松回归、将控制变量滞后一期、剔除 2020 年的样本，并改用异质性稳健的估计量，结论不变。
  - compare:
      {models: [counts, lagged, short, event], controls: true, rename: {ATT: 试点政策, 试点: 试点政策}, title: 稳健性检验, id: robust}

# The text states these findings, so the build fails if new data contradict them.
expect:
  - base.conf_low.试点 > 0 & matched.conf_low.试点 > 0 & research.conf_low.试点 > 0 & direct.coef.试点 < base.coef.试点
  - event.tests.pretrend.p_value > 0.1 & base.tests.placebo.p_value < 0.01
  - owners["非国有"].coef.试点 > owners["国有"].coef.试点
  - counts.conf_low.试点 > 0 & lagged.conf_low.试点 > 0 & short.conf_low.试点 > 0 & event.conf_low.ATT > 0
