<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
  <siteinfo>
    <sitename>Example Wiki</sitename>
    <dbname>examplewiki</dbname>
    <base>https://wiki.example.org/wiki/Main_Page</base>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="1" case="first-letter">Talk</namespace>
      <namespace key="6" case="first-letter">File</namespace>
      <namespace key="10" case="first-letter">Template</namespace>
      <namespace key="14" case="first-letter">Category</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Steam engine</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>1001</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="827" xml:space="preserve">{{Infobox machine
| name = Steam engine
| fuel = [[Coal]]
}}
A '''steam engine''' is a [[heat engine]] that does work with [[steam]]. Steam from a [[boiler]] pushes a [[piston]] along a [[cylinder]], and a [[connecting rod]] and [[crankshaft]] turn that stroke into rotation.&lt;ref name="note"&gt;Figures in this example wiki are rounded.&lt;/ref&gt; A heavy [[flywheel]] evens out the motion.

== History ==
[[Thomas Newcomen]] built a practical engine in 1712 to pump water from a [[coal mine]]. [[James Watt]] added the separate [[condenser]], which saved much [[coal]]. During the [[Industrial Revolution]] steam engines drove [[cotton mill]]s, [[steam locomotive]]s and ships, until the [[steam turbine]] and the [[electric motor]] replaced them.

== See also ==
* [[Diesel engine]]

== References ==
{{reflist}}
[[Category:Engines]]</text>
    </revision>
  </page>
  <page>
    <title>Steam turbine</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>1002</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="510" xml:space="preserve">A '''steam turbine''' takes [[thermal energy]] from high-pressure [[steam]] and turns a shaft. [[Charles Parsons]] built the modern form in 1884. The steam expands through rows of [[turbine blade]]s and then enters a [[condenser]], where cooling water turns it back into liquid for the [[boiler]].

Most steam turbines drive an [[electric generator]] in a [[power station]]. They run more smoothly than a [[steam engine]] because they have no [[piston]], and their blades are often made of [[stainless steel]].</text>
    </revision>
  </page>
  <page>
    <title>Boiler</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>1003</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="592" xml:space="preserve">A '''boiler''' is a closed [[pressure vessel]] in which water is heated, often to make [[steam]] for a [[steam engine]] or a [[steam turbine]]. The heat may come from [[coal]], [[natural gas]] or wood.

== Types ==
* In a [[fire-tube boiler]], hot gas passes through tubes that are surrounded by water. Most [[steam locomotive]]s use this type.
* In a [[water-tube boiler]], the water runs inside the tubes. It allows the high pressure that a [[power station]] needs.
Early boilers were made of [[copper]] or [[wrought iron]], and later ones of [[steel]]. Every boiler has a [[safety valve]].</text>
    </revision>
  </page>
  <page>
    <title>Heat exchanger</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>1004</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="417" xml:space="preserve">A '''heat exchanger''' moves [[thermal energy]] from one fluid to another, usually through a metal wall. The [[condenser]] of a [[steam turbine]] and the [[radiator]] of a [[diesel engine]] are heat exchangers. Their tubes are made of [[copper]], [[aluminium]] or [[stainless steel]], chosen for [[thermal conductivity]] and resistance to [[corrosion]]. A [[centrifugal pump]] commonly keeps the cooling water moving.</text>
    </revision>
  </page>
  <page>
    <title>Condenser</title>
    <ns>0</ns>
    <id>5</id>
    <revision>
      <id>1005</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="393" xml:space="preserve">A '''condenser''' is a [[heat exchanger]] that cools a vapour until it becomes liquid. In a [[power station]] it receives exhaust [[steam]] from the [[steam turbine]] and returns water to the [[boiler]]. The cooling water comes from a river, the sea or a [[cooling tower]]. [[James Watt]] patented a separate condenser for the [[steam engine]] in 1769, so that the [[cylinder]] could stay hot.</text>
    </revision>
  </page>
  <page>
    <title>James Watt</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>1006</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="508" xml:space="preserve">'''James Watt''' ({{IPAc-en|w|ɒ|t}}; 1736–1819) was a Scottish engineer who improved the [[steam engine]]. While repairing a model of [[Thomas Newcomen]]'s engine at the [[University of Glasgow]], he saw that cooling the [[cylinder]] wasted heat, and devised the separate [[condenser]].

With [[Matthew Boulton]] he built engines in [[Birmingham]] for mines and [[cotton mill]]s. They helped to power the [[Industrial Revolution]] in [[Great Britain]]. The [[watt]], the unit of power, is named after him.</text>
    </revision>
  </page>
  <page>
    <title>Industrial Revolution</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>1007</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="434" xml:space="preserve">The '''Industrial Revolution''' was the change from hand work to machine production that began in [[Great Britain]] in about 1760. [[Cotton mill]]s were driven first by the [[water wheel]] and then by the [[steam engine]]. The use of [[coke (fuel)|coke]] in the [[blast furnace]] made [[cast iron]] cheap.

[[Canal]]s and later [[railway]]s carried [[coal]] and [[iron ore]] to growing towns such as [[Manchester]] and [[Birmingham]].</text>
    </revision>
  </page>
  <page>
    <title>Water wheel</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>1008</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="520" xml:space="preserve">[[File:Overshot wheel.png|thumb|200px|A wheel below a [[weir]]]]
A '''water wheel''' turns the energy of flowing or falling water into rotation. It has paddles or buckets around a rim of wood or [[cast iron]]. A [[weir]] raises the river, and a [[sluice gate]] controls the flow to the wheel.

Water wheels ground grain in the [[Roman Empire]] and drove [[cotton mill]]s early in the [[Industrial Revolution]]. A [[gear train]] raised the speed for the machinery. The [[water turbine]] replaced them in the 19th century.</text>
    </revision>
  </page>
  <page>
    <title>Water turbine</title>
    <ns>0</ns>
    <id>9</id>
    <revision>
      <id>1009</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="553" xml:space="preserve">A '''water turbine''' is a rotary machine that takes energy from moving water. It developed from the [[water wheel]], and today it usually drives an [[electric generator]] for [[hydroelectricity]] at a [[dam]]. Its [[turbine blade]]s are often cast in [[stainless steel]].
{| class="wikitable"
! Type !! Head of water
|-
| [[Pelton wheel]] || high
|-
| [[Francis turbine]] || medium
|-
| [[Kaplan turbine]] || low
|}
The [[Francis turbine]] is the most common type. Water reaches it from the [[reservoir]] through a [[steel]] pipe called a [[penstock]].</text>
    </revision>
  </page>
  <page>
    <title>Hydroelectricity</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>1010</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="453" xml:space="preserve">'''Hydroelectricity''' is [[electric power]] made from falling water. A [[dam]] holds a river in a [[reservoir]], and water passes through a [[penstock]] to a [[water turbine]] that turns an [[electric generator]]. A [[transformer]] then raises the [[voltage]] for the [[power grid]].

Large plants include the [[Three Gorges Dam]] on the [[Yangtze]] and the [[Hoover Dam]] on the [[Colorado River]]. [[Norway]] gets most of its electricity in this way.</text>
    </revision>
  </page>
  <page>
    <title>Dam</title>
    <ns>0</ns>
    <id>11</id>
    <revision>
      <id>1011</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="422" xml:space="preserve">A '''dam''' is a barrier that holds back a river and forms a [[reservoir]]. Dams supply [[drinking water]], [[irrigation]] and [[hydroelectricity]], and give [[flood control]]. A [[gravity dam]] resists the water by its weight of [[concrete]], while an [[arch dam]] passes the load to the valley sides. A [[spillway]] lets floods pass safely. Dams trap [[sediment]], which may cause a [[river delta]] downstream to shrink.</text>
    </revision>
  </page>
  <page>
    <title>Hoover Dam</title>
    <ns>0</ns>
    <id>12</id>
    <revision>
      <id>1012</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="476" xml:space="preserve">The '''Hoover Dam''' is a [[concrete]] [[arch dam|arch]] and [[gravity dam]] on the [[Colorado River]] in the [[United States]], between [[Nevada]] and [[Arizona]]. It was built from 1931 to 1936 and is {{convert|221|m|ft}} high. Its [[reservoir]] is [[Lake Mead]].

The [[dam]] gives [[flood control]] and water for [[irrigation]], and its [[Francis turbine]]s produce [[hydroelectricity]]. Cooling water was piped through the concrete while the [[Portland cement]] hardened.</text>
    </revision>
  </page>
  <page>
    <title>Colorado River</title>
    <ns>0</ns>
    <id>13</id>
    <revision>
      <id>1013</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="433" xml:space="preserve">The '''Colorado River''' rises in the [[Rocky Mountains]] and flows about {{convert|2330|km|mi}} through the [[United States]] and [[Mexico]] toward the [[Gulf of California]]. It cut the [[Grand Canyon]] in [[Arizona]]. The [[Hoover Dam]] and other [[dam]]s store its water for [[irrigation]], [[drinking water]] and [[hydroelectricity]], and little now reaches the [[river delta]]. Its largest [[tributary]] is the [[Green River]].</text>
    </revision>
  </page>
  <page>
    <title>Rhine</title>
    <ns>0</ns>
    <id>14</id>
    <revision>
      <id>1014</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="493" xml:space="preserve">The '''Rhine''' ({{lang-de|Rhein}}) is a river that rises in the [[Alps]] of [[Switzerland]] and flows through [[Germany]] and the [[Netherlands]] to the [[North Sea]]. It is about {{convert|1230|km|mi}} long. Its [[tributary|tributaries]] include the [[Moselle]] and the [[Main (river)|Main]].

[[Barge]]s carry [[coal]] and [[iron ore]] from [[Rotterdam]] to the [[steel]] works of the [[Ruhr]]. A [[canal]] joins the Main to the [[Danube]]. The river was a frontier of the [[Roman Empire]].</text>
    </revision>
  </page>
  <page>
    <title>Danube</title>
    <ns>0</ns>
    <id>15</id>
    <revision>
      <id>1015</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="510" xml:space="preserve">The '''Danube''' is the second-longest river in [[Europe]]. It rises in the [[Black Forest]] in [[Germany]] and flows about {{convert|2850|km|mi}} past [[Vienna]], [[Budapest]] and [[Belgrade]] to the [[Black Sea]], where its [[river delta]] forms a great [[wetland]].

Its [[drainage basin]] takes in much of the eastern [[Alps]]. [[Dam]]s at the [[Iron Gates]] produce [[hydroelectricity]], and [[barge]]s pass them through [[canal lock|locks]]. Like the [[Rhine]], it was a frontier of the [[Roman Empire]].</text>
    </revision>
  </page>
  <page>
    <title>River Thames</title>
    <ns>0</ns>
    <id>16</id>
    <revision>
      <id>1016</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="472" xml:space="preserve">The '''River Thames''' ({{IPAc-en|t|ɛ|m|z}}) flows about {{convert|346|km|mi}} through southern [[England]], past [[Oxford]] and [[London]], to the [[North Sea]]. Above Teddington a series of [[weir]]s and [[canal lock|locks]] keeps it deep enough for boats. Below that point it is tidal and widens into an [[estuary]].

The river supplies much of London's [[drinking water]]. The [[steel]] gates of the [[Thames Barrier]] give [[flood control]] during a [[storm surge]].</text>
    </revision>
  </page>
  <page>
    <title>River Severn</title>
    <ns>0</ns>
    <id>17</id>
    <revision>
      <id>1017</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="445" xml:space="preserve">The '''River Severn''' is the longest river in [[Great Britain]]. It rises in [[Wales]] and flows through [[England]] to a wide [[estuary]] with a very large [[tidal range]]. The [[River Avon]] is a major [[tributary]].

During the [[Industrial Revolution]] [[barge]]s carried [[coal]] and iron on the river, and [[canal]]s linked it to [[Birmingham]]. The [[Iron Bridge]], an [[arch bridge]] of [[cast iron]], crosses it near [[Coalbrookdale]].</text>
    </revision>
  </page>
  <page>
    <title>Nile</title>
    <ns>0</ns>
    <id>18</id>
    <revision>
      <id>1018</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="447" xml:space="preserve">The '''Nile''' flows north through [[Africa]] for about {{convert|6650|km|mi}} to the [[Mediterranean Sea]]. The [[White Nile]] and the [[Blue Nile]] meet at [[Khartoum]]. For thousands of years its floods spread [[sediment]] over the [[floodplain]] of [[Egypt]].

The [[Aswan High Dam]], finished in 1970, ended those floods. Its [[reservoir]] supplies [[irrigation]] and [[hydroelectric power]], but the [[river delta]] now receives little silt.</text>
    </revision>
  </page>
  <page>
    <title>Yangtze</title>
    <ns>0</ns>
    <id>19</id>
    <revision>
      <id>1019</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="449" xml:space="preserve">The '''Yangtze''' ({{zh|s=长江|p=Cháng Jiāng}}) is the longest river in [[Asia]]. It flows about {{convert|6300|km|mi}} from the [[Tibetan Plateau]] across [[China]] to an [[estuary]] near [[Shanghai]]. Its [[drainage basin]] grows much of the country's rice.

The [[Three Gorges Dam]], a [[concrete]] [[gravity dam]], gives [[flood control]] and [[hydroelectricity]]. Ships and [[barge]]s climb past it through a flight of [[canal lock|locks]].</text>
    </revision>
  </page>
  <page>
    <title>River delta</title>
    <ns>0</ns>
    <id>20</id>
    <revision>
      <id>1020</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="391" xml:space="preserve">A '''river delta''' is low land built from [[sediment]] where a river slows on entering a sea or lake. The river splits into channels, with [[wetland]]s between them. The [[Nile]], the [[Danube]] and the [[Rhine]] all end in deltas. Delta soil is fertile, but it lies open to a [[storm surge]] and needs [[flood control]]. Where the [[tidal range]] is large, an [[estuary]] may form instead.</text>
    </revision>
  </page>
  <page>
    <title>Estuary</title>
    <ns>0</ns>
    <id>21</id>
    <revision>
      <id>1021</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="386" xml:space="preserve">An '''estuary''' is the tidal mouth of a river, where [[fresh water]] mixes with [[sea water]]. Fine [[sediment]] settles there as mud, and [[wetland]]s such as [[salt marsh]]es line the shore. The estuaries of the [[Thames]] and the [[River Severn]] are among the largest in [[Great Britain]]. Ports such as [[London]] and [[Shanghai]] grew beside estuaries because they shelter ships.</text>
    </revision>
  </page>
  <page>
    <title>Drainage basin</title>
    <ns>0</ns>
    <id>22</id>
    <revision>
      <id>1022</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="432" xml:space="preserve">A '''drainage basin''' is the area of land from which water runs to one outlet. Rain and melted snow gather in streams, and each [[tributary]] adds to the main river, which carries [[sediment]] to its [[floodplain]] and to a [[river delta]] or [[estuary]]. The [[Alps]] divide the basins of the [[Rhine]], the [[Danube]] and the [[Po (river)|Po]]. Engineers study the whole basin when they plan a [[reservoir]] or [[flood control]].</text>
    </revision>
  </page>
  <page>
    <title>Canal</title>
    <ns>0</ns>
    <id>23</id>
    <revision>
      <id>1023</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="509" xml:space="preserve">A '''canal''' is an artificial waterway for boats or for [[irrigation]]. [[Canal lock]]s lift [[barge]]s from one level to the next, an [[aqueduct]] carries the channel over a valley, and a [[reservoir]] keeps the summit full.

The [[Bridgewater Canal]] opened in 1761 to carry [[coal]] to [[Manchester]]. Many more were dug in [[Great Britain]] during the [[Industrial Revolution]], before the [[railway]]s took their trade. The [[Suez Canal]] in [[Egypt]] joins the [[Mediterranean Sea]] to the [[Red Sea]].</text>
    </revision>
  </page>
  <page>
    <title>Canal lock</title>
    <ns>0</ns>
    <id>24</id>
    <revision>
      <id>1024</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="431" xml:space="preserve">A '''canal lock''' is a chamber with gates at both ends that raises or lowers boats on a [[canal]] or river. Water enters and leaves through [[sluice gate]]s, so no pump is needed. The chamber is built of [[brick]], stone or [[reinforced concrete]], and the gates of oak or [[steel]]. On rivers such as the [[River Thames]], a lock lets [[barge]]s pass each [[weir]]. Locks of this kind were built in [[China]] in the 10th century.</text>
    </revision>
  </page>
  <page>
    <title>Weir</title>
    <ns>0</ns>
    <id>25</id>
    <revision>
      <id>1025</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="381" xml:space="preserve">A '''weir''' is a low [[dam]] over which a river flows. It raises the water for a [[water wheel]], for [[irrigation]] or for boats, which pass it by a [[canal lock]]. Modern weirs are made of [[reinforced concrete]] and may have [[sluice gate]]s for [[flood control]]. A weir traps [[sediment]] and blocks fish, so many have a [[fish ladder]]. Some drive a small [[water turbine]].</text>
    </revision>
  </page>
  <page>
    <title>Irrigation</title>
    <ns>0</ns>
    <id>26</id>
    <revision>
      <id>1026</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="420" xml:space="preserve">'''Irrigation''' is the supply of water to crops. The water comes from a river, a [[reservoir]] or a well, and is led along a [[canal]] or lifted by a [[centrifugal pump]]. A [[weir]] and [[sluice gate]]s share it between fields. Farmers in [[Egypt]] have used the [[Nile]] in this way for thousands of years, and the [[Colorado River]] waters dry land in the [[United States]]. Poor drainage can leave salt in the soil.</text>
    </revision>
  </page>
  <page>
    <title>Steel</title>
    <ns>0</ns>
    <id>27</id>
    <revision>
      <id>1027</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="555" xml:space="preserve">'''Steel''' is an [[alloy]] of [[iron]] with up to about 2% [[carbon]]. It has a high [[tensile strength]] and a low cost, and is used in [[railway]]s, ships, [[suspension bridge]]s and [[reinforced concrete]].

== Production ==
[[Iron ore]] is reduced to [[pig iron]] in a [[blast furnace]], and [[oxygen]] then burns out most of the carbon. Scrap is melted in an [[electric arc furnace]]. After 1856 the [[Bessemer process]] made steel cheap enough to replace [[wrought iron]]. Adding [[chromium]] gives [[stainless steel]], which resists [[corrosion]].</text>
    </revision>
  </page>
  <page>
    <title>Stainless steel</title>
    <ns>0</ns>
    <id>28</id>
    <revision>
      <id>1028</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="459" xml:space="preserve">'''Stainless steel''' is [[steel]] that holds at least 10.5% [[chromium]], and often [[nickel]]. The chromium reacts with [[oxygen]] to form a thin film that prevents [[corrosion]]. [[Harry Brearley]] made an early form in [[Sheffield]] in 1913. The [[alloy]] is melted in an [[electric arc furnace]], and is used for cutlery, [[heat exchanger]]s, [[pressure vessel]]s and [[turbine blade]]s. Its [[thermal conductivity]] is far lower than that of [[copper]].</text>
    </revision>
  </page>
  <page>
    <title>Cast iron</title>
    <ns>0</ns>
    <id>29</id>
    <revision>
      <id>1029</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="522" xml:space="preserve">'''Cast iron''' is an [[alloy]] of [[iron]] with more than 2% [[carbon]], made by remelting [[pig iron]] from a [[blast furnace]]. It melts at about {{convert|1200|C|F}} and flows easily into a mould. It has a high [[compressive strength]] but a low [[tensile strength]], and is more brittle than [[wrought iron]] or [[steel]].

It was made in [[China]] by the 5th century BC. In the [[Industrial Revolution]] it was used for the [[cylinder]]s of [[steam engine]]s, the columns of [[cotton mill]]s and the [[Iron Bridge]].</text>
    </revision>
  </page>
  <page>
    <title>Wrought iron</title>
    <ns>0</ns>
    <id>30</id>
    <revision>
      <id>1030</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="424" xml:space="preserve">'''Wrought iron''' is [[iron]] with very little [[carbon]] and with fibres of [[slag]]. It is tough, and has a better [[tensile strength]] than [[cast iron]]. In 1784 [[Henry Cort]] patented a way to make it from [[pig iron]] in a furnace that burned [[coal]]. It served for [[railway]] track, [[boiler]]s, the chains of [[suspension bridge]]s and the [[Eiffel Tower]], until the [[Bessemer process]] made [[steel]] cheaper.</text>
    </revision>
  </page>
  <page>
    <title>Blast furnace</title>
    <ns>0</ns>
    <id>31</id>
    <revision>
      <id>1031</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="484" xml:space="preserve">A '''blast furnace''' is a tall shaft in which [[iron ore]] is smelted. Ore, [[coke (fuel)|coke]] and [[limestone]] go in at the top while hot air is blown in below. [[Carbon monoxide]] takes the [[oxygen]] from the ore, and molten [[pig iron]] and [[slag]] collect at the bottom. Most of the iron is refined into [[steel]].

Early furnaces burned [[charcoal]], and a [[waterwheel]] worked their bellows. [[Abraham Darby]] used coke at [[Coalbrookdale]] in 1709 to make [[cast iron]].</text>
    </revision>
  </page>
  <page>
    <title>Bessemer process</title>
    <ns>0</ns>
    <id>32</id>
    <revision>
      <id>1032</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="406" xml:space="preserve">The '''Bessemer process''' was the first cheap way to make [[steel]] in bulk. Air was blown through molten [[pig iron]], and its [[oxygen]] burned away the [[carbon]]. [[Henry Bessemer]] patented the method in 1856 and opened a works in [[Sheffield]]. Steel soon replaced [[wrought iron]] on the [[railway]]s of [[Great Britain]] and the [[United States]]. The [[open-hearth furnace]] later took its place.</text>
    </revision>
  </page>
  <page>
    <title>Coal</title>
    <ns>0</ns>
    <id>33</id>
    <revision>
      <id>1033</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="513" xml:space="preserve">'''Coal''' is a black [[sedimentary rock]] that consists mostly of [[carbon]]. It is a [[fossil fuel]], formed from the plants of ancient [[wetland]]s. It fired the [[steam engine]]s of the [[Industrial Revolution]], and went from the [[coal mine]] to the towns by [[canal]] and [[railway]].

Today most coal is burned in the [[boiler]]s of [[power station]]s or baked into [[coke (fuel)|coke]] for the [[blast furnace]]. Burning it releases more [[carbon dioxide]] for the same heat than burning [[natural gas]].</text>
    </revision>
  </page>
  <page>
    <title>Copper</title>
    <ns>0</ns>
    <id>34</id>
    <revision>
      <id>1034</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="447" xml:space="preserve">'''Copper''' is a soft, reddish metal with very high [[electrical conductivity]] and [[thermal conductivity]]. It melts at {{convert|1085|C|F}}. Copper wire is wound into [[electric motor]]s, [[electric generator]]s and [[transformer]]s, and copper tube is used in [[heat exchanger]]s and for [[drinking water]]. Its main [[alloy]]s are [[bronze]], made with [[tin]], and [[brass]], made with [[zinc]]. [[Chile]] mines more than any other country.</text>
    </revision>
  </page>
  <page>
    <title>Bronze</title>
    <ns>0</ns>
    <id>35</id>
    <revision>
      <id>1035</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="396" xml:space="preserve">'''Bronze''' is an [[alloy]] of [[copper]], usually with about 12% [[tin]]. It is harder than copper and easier to cast, and it gave its name to the [[Bronze Age]]. Because it resists [[corrosion]] in [[sea water]], it is used for [[propeller]]s and for the impellers of [[centrifugal pump]]s. Its low [[friction]] against [[steel]] suits it to [[bearing]]s and to the wheels of a [[gear train]].</text>
    </revision>
  </page>
  <page>
    <title>Aluminium</title>
    <ns>0</ns>
    <id>36</id>
    <revision>
      <id>1036</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="508" xml:space="preserve">'''Aluminium''' is a light metal, about {{frac|1|3}} as dense as [[steel]]. It is refined from [[bauxite]] and smelted by [[electrolysis]], which takes so much [[electric power]] that smelters are often built near [[hydroelectricity]], as in [[Norway]]. A film of oxide guards it from [[corrosion]].

Its [[alloy]]s are used for aircraft, [[piston]]s and [[heat exchanger]]s. Its [[electrical conductivity]] is lower than that of [[copper]], but its low weight suits the overhead lines of the [[power grid]].</text>
    </revision>
  </page>
  <page>
    <title>Corrosion</title>
    <ns>0</ns>
    <id>37</id>
    <revision>
      <id>1037</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="440" xml:space="preserve">'''Corrosion''' is the gradual decay of a metal by chemical reaction with its surroundings. [[Iron]] and [[steel]] form [[rust]] when they meet water and [[oxygen]], and do so faster in [[sea water]]. Corrosion weakens [[boiler]]s, the cables of [[suspension bridge]]s and the bars in [[reinforced concrete]]. Paint or a coat of [[zinc]] slows it, while [[stainless steel]], [[bronze]] and [[aluminium]] form a protective film of their own.</text>
    </revision>
  </page>
  <page>
    <title>Concrete</title>
    <ns>0</ns>
    <id>38</id>
    <revision>
      <id>1038</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="469" xml:space="preserve">'''Concrete''' is a [[building material]] made of sand, gravel, water and a binder, usually [[Portland cement]]. It has a high [[compressive strength]] but a low [[tensile strength]], so beams are made of [[reinforced concrete]]. It is used for [[dam]]s, roads, [[canal lock]]s and [[arch bridge]]s.

Builders in the [[Roman Empire]] made concrete from lime and [[volcanic ash]]. The dome of the [[Pantheon]] in [[Rome]] spans {{convert|43|m|ft}} with no reinforcement.</text>
    </revision>
  </page>
  <page>
    <title>Reinforced concrete</title>
    <ns>0</ns>
    <id>39</id>
    <revision>
      <id>1039</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="489" xml:space="preserve">'''Reinforced concrete''' is [[concrete]] cast around bars of [[steel]]. The concrete gives [[compressive strength]] and the steel gives [[tensile strength]], and the two have a similar [[thermal expansion]]. [[Joseph Monier]] patented an early form in [[France]] in 1867.

It is a common [[building material]] for bridges, [[cooling tower]]s and the foundations of [[wind turbine]]s. The alkaline [[Portland cement]] protects the bars, but salt from [[sea water]] can start [[corrosion]].</text>
    </revision>
  </page>
  <page>
    <title>Portland cement</title>
    <ns>0</ns>
    <id>40</id>
    <revision>
      <id>1040</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="413" xml:space="preserve">'''Portland cement''' is the usual binder in [[concrete]] and [[mortar]]. It is made by heating [[limestone]] and [[clay]] to about {{convert|1450|C|F}} in a [[rotary kiln]], often fired with [[coal]], and grinding the product with [[gypsum]]. [[Joseph Aspdin]] patented it in [[England]] in 1824. Making it releases much [[carbon dioxide]], so part of it is often replaced with [[slag]] from a [[blast furnace]].</text>
    </revision>
  </page>
  <page>
    <title>Limestone</title>
    <ns>0</ns>
    <id>41</id>
    <revision>
      <id>1041</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="422" xml:space="preserve">'''Limestone''' is a [[sedimentary rock]] made mostly of [[calcium carbonate]] ({{chem|CaCO|3}}), often from the shells of sea animals. Rain that holds [[carbon dioxide]] slowly dissolves it and forms caves. It has long been a [[building material]], as in the pyramids of [[Egypt]]. It is also crushed for [[concrete]], burned with [[clay]] to make [[Portland cement]], and added to the [[blast furnace]] to form [[slag]].</text>
    </revision>
  </page>
  <page>
    <title>Brick</title>
    <ns>0</ns>
    <id>42</id>
    <revision>
      <id>1042</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="426" xml:space="preserve">A '''brick''' is a block of [[clay]] that is fired in a [[kiln]] and laid in [[mortar]]. Like [[concrete]], this [[building material]] has a good [[compressive strength]] and little [[tensile strength]], so it suits walls and [[arch bridge]]s. The [[Roman Empire]] spread its use across [[Europe]]. In the [[Industrial Revolution]] bricks were made by the million for [[cotton mill]]s, [[canal lock]]s and [[railway]] tunnels.</text>
    </revision>
  </page>
  <page>
    <title>Suspension bridge</title>
    <ns>0</ns>
    <id>43</id>
    <revision>
      <id>1043</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="509" xml:space="preserve">A '''suspension bridge''' hangs its deck from cables that pass over towers and are anchored at each end. The cables need a high [[tensile strength]], and are spun from [[steel]] wire that is coated with [[zinc]] against [[corrosion]]. The towers are of steel or [[reinforced concrete]].

[[Thomas Telford]]'s [[Menai Suspension Bridge]] in [[Wales]] opened in 1826 with chains of [[wrought iron]]. The [[Golden Gate Bridge]] in the [[United States]] spans {{convert|1280|m|ft}}, more than any [[arch bridge]].</text>
    </revision>
  </page>
  <page>
    <title>Arch bridge</title>
    <ns>0</ns>
    <id>44</id>
    <revision>
      <id>1044</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="419" xml:space="preserve">An '''arch bridge''' carries its load along a curve to a support at each end. The arch is in compression, so it can be built from materials with a high [[compressive strength]], such as [[limestone]], [[brick]], [[cast iron]] or [[concrete]]. Engineers of the [[Roman Empire]] used rows of arches for [[aqueduct]]s. Modern arches of [[steel]] or [[reinforced concrete]] cross the [[Yangtze]] and the [[Colorado River]].</text>
    </revision>
  </page>
  <page>
    <title>Iron Bridge</title>
    <ns>0</ns>
    <id>45</id>
    <revision>
      <id>1045</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="457" xml:space="preserve">The '''Iron Bridge''' is an [[arch bridge]] over the [[River Severn]] in [[Shropshire]], [[England]]. It was the first major bridge of [[cast iron]], and opened in 1781 with a span of about {{convert|30|m|ft}}. It was built by the grandson of [[Abraham Darby]], whose [[blast furnace]] stood nearby at [[Coalbrookdale]]. The single arch left room for [[barge]]s. The bridge is a symbol of the [[Industrial Revolution]] and part of a [[World Heritage Site]].</text>
    </revision>
  </page>
  <page>
    <title>Electric motor</title>
    <ns>0</ns>
    <id>46</id>
    <revision>
      <id>1046</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="463" xml:space="preserve">An '''electric motor''' turns [[electric power]] into rotation. An [[electric current]] in coils of [[copper]] wire makes a [[magnetic field]] that pulls the rotor round on its [[ball bearing]]s. [[Michael Faraday]] showed the principle in [[London]] in 1821, and [[Nikola Tesla]] patented an [[induction motor]] for [[alternating current]] in 1888. Electric motors replaced the [[steam engine]] in factories, and now drive [[centrifugal pump]]s, fans and trains.</text>
    </revision>
  </page>
  <page>
    <title>Electric generator</title>
    <ns>0</ns>
    <id>47</id>
    <revision>
      <id>1047</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="492" xml:space="preserve">An '''electric generator''' turns rotation into [[electric power]]. A [[magnetic field]] sweeps past coils of [[copper]] wire and produces a [[voltage]] by [[electromagnetic induction]], which [[Michael Faraday]] discovered in 1831. It is built much like an [[electric motor]].

A [[steam turbine]], a [[water turbine]], a [[wind turbine]] or a [[diesel engine]] may drive it. The generators of a [[power station]] feed [[alternating current]] through a [[transformer]] to the [[power grid]].</text>
    </revision>
  </page>
  <page>
    <title>Transformer</title>
    <ns>0</ns>
    <id>48</id>
    <revision>
      <id>1048</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="446" xml:space="preserve">A '''transformer''' changes the [[voltage]] of [[alternating current]] by [[electromagnetic induction]]. Two coils of [[copper]] or [[aluminium]] share the [[magnetic field]] in a core of thin [[steel]] sheets. A high voltage lets the [[power grid]] carry [[electric power]] far from the [[power station]] with a small [[electric current]], and so with little loss. Large transformers are filled with oil, which is cooled in a [[heat exchanger]].</text>
    </revision>
  </page>
  <page>
    <title>Power station</title>
    <ns>0</ns>
    <id>49</id>
    <revision>
      <id>1049</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="512" xml:space="preserve">A '''power station''' is a plant that produces [[electric power]] for the [[power grid]]. In a thermal station a [[boiler]] burns a [[fossil fuel]] such as [[coal]] or [[natural gas]], and the [[steam]] drives a [[steam turbine]] and an [[electric generator]]. A [[condenser]] passes the waste heat to a river or a [[cooling tower]].

[[Hydroelectricity]] and [[wind turbine]]s need no fuel, and release no [[carbon dioxide]] as they run. Early public stations opened in [[London]] and [[New York City]] in 1882.</text>
    </revision>
  </page>
  <page>
    <title>Wind turbine</title>
    <ns>0</ns>
    <id>50</id>
    <revision>
      <id>1050</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="483" xml:space="preserve">A '''wind turbine''' turns the [[kinetic energy]] of the wind into [[electric power]]. Most have three [[turbine blade]]s of [[glass fibre]] on a [[steel]] tower. The slow rotor drives an [[electric generator]], often through a [[gear train]], and a [[transformer]] connects it to the [[power grid]]. It descends from the [[windmill]]. [[Denmark]], [[Germany]] and [[Great Britain]] have built large wind farms in the [[North Sea]], where [[sea water]] makes [[corrosion]] a concern.</text>
    </revision>
  </page>
  <page>
    <title>Windmill</title>
    <ns>0</ns>
    <id>51</id>
    <revision>
      <id>1051</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="435" xml:space="preserve">A '''windmill''' uses sails to turn the [[kinetic energy]] of the wind into rotation. A wooden [[gear train]] passes the motion to millstones, a saw or a pump. Windmills were used in [[Persia]] by the 9th century and in [[Europe]] by the 12th, often where no stream could turn a [[water wheel]]. In the [[Netherlands]] they drained [[wetland]]s into [[canal]]s, until the [[steam engine]] and the [[electric motor]] took over the work.</text>
    </revision>
  </page>
  <page>
    <title>Diesel engine</title>
    <ns>0</ns>
    <id>52</id>
    <revision>
      <id>1052</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="520" xml:space="preserve">A '''diesel engine''' is an [[internal combustion engine]] in which a [[piston]] compresses air until it is hot enough to ignite the fuel. A [[connecting rod]] passes the force to the [[crankshaft]] and [[flywheel]]. [[Rudolf Diesel]] developed it in [[Germany]] in the 1890s.

It is among the most efficient [[heat engine]]s, and drives lorries, ships, [[barge]]s and [[electric generator]]s. On the [[railway]]s it replaced the [[steam locomotive]]. The [[cylinder]] block is usually of [[cast iron]] or [[aluminium]].</text>
    </revision>
  </page>
  <page>
    <title>Steam locomotive</title>
    <ns>0</ns>
    <id>53</id>
    <revision>
      <id>1053</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="461" xml:space="preserve">A '''steam locomotive''' is a [[railway]] vehicle that is driven by a [[steam engine]]. It burns [[coal]] in a [[fire-tube boiler]], and the [[steam]] moves [[piston]]s that turn the wheels through [[connecting rod]]s. [[Richard Trevithick]] ran one in [[Wales]] in 1804, and a line between [[Liverpool]] and [[Manchester]], built by [[George Stephenson]], opened in 1830. The [[diesel engine]] and the [[electric motor]] replaced steam during the 20th century.</text>
    </revision>
  </page>
  <page>
    <title>Centrifugal pump</title>
    <ns>0</ns>
    <id>54</id>
    <revision>
      <id>1054</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="460" xml:space="preserve">A '''centrifugal pump''' moves liquid with a spinning [[impeller]], which gives it [[kinetic energy]] that the casing turns into pressure. An [[electric motor]] or a [[diesel engine]] drives the shaft, which runs in [[ball bearing]]s. The parts are made of [[cast iron]], [[bronze]] or [[stainless steel]]. Such pumps supply [[drinking water]] and [[irrigation]], and feed the [[boiler]]s of a [[power station]]. Run backwards, one acts as a [[water turbine]].</text>
    </revision>
  </page>
  <page>
    <title>Gear train</title>
    <ns>0</ns>
    <id>55</id>
    <revision>
      <id>1055</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="453" xml:space="preserve">A '''gear train''' is a set of toothed wheels that passes rotation from one shaft to another. The ratio of the teeth sets the change in speed and [[torque]]. The gears of a [[windmill]] or a [[water wheel]] were made of wood, and later of [[cast iron]]. Modern gears are cut from [[steel]] or [[bronze]], turn on [[ball bearing]]s, and run in oil to reduce [[friction]]. They are found in clocks, in [[wind turbine]]s and behind most [[diesel engine]]s.</text>
    </revision>
  </page>
  <page>
    <title>Ball bearing</title>
    <ns>0</ns>
    <id>56</id>
    <revision>
      <id>1056</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="440" xml:space="preserve">A '''ball bearing''' reduces [[friction]] by rolling balls between two rings. The parts are usually made of hard [[steel]] that holds some [[chromium]], or of [[stainless steel]] where [[corrosion]] is a risk. Philip Vaughan patented a design in [[Wales]] in 1794. Ball bearings carry the shafts of [[electric motor]]s, [[centrifugal pump]]s and [[gear train]]s, while a heavy [[crankshaft]] or [[steam turbine]] runs on plain [[bearing]]s.</text>
    </revision>
  </page>
  <page>
    <title>Flywheel</title>
    <ns>0</ns>
    <id>57</id>
    <revision>
      <id>1057</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="419" xml:space="preserve">A '''flywheel''' is a heavy wheel that stores [[kinetic energy]] as it spins. On the [[crankshaft]] of a [[steam engine]] or a [[diesel engine]] it smooths the [[torque]] between the strokes of the [[piston]]. Early flywheels were made of [[cast iron]], whose low [[tensile strength]] limited their speed. Modern ones of [[steel]] or [[carbon fibre]] can be joined to an [[electric motor]] to steady the [[power grid]].</text>
    </revision>
  </page>
  <page>
    <title>Cotton mill</title>
    <ns>0</ns>
    <id>58</id>
    <revision>
      <id>1058</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="444" xml:space="preserve">A '''cotton mill''' is a factory that spins or weaves [[cotton]]. [[Richard Arkwright]] built one at [[Cromford]] in [[England]] in 1771 and drove it with a [[water wheel]]. The [[steam engine]] of [[James Watt]] later let mills stand in towns such as [[Manchester]], close to [[coal]] and [[canal]]s. To resist fire they were built of [[brick]] on columns of [[cast iron]]. Many of their workers in the [[Industrial Revolution]] were children.</text>
    </revision>
  </page>
  <page>
    <title>Thames</title>
    <ns>0</ns>
    <id>59</id>
    <redirect title="River Thames" />
    <revision>
      <id>1059</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="26" xml:space="preserve">#REDIRECT [[River Thames]]</text>
    </revision>
  </page>
  <page>
    <title>Aluminum</title>
    <ns>0</ns>
    <id>60</id>
    <redirect title="Aluminium" />
    <revision>
      <id>1060</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="23" xml:space="preserve">#REDIRECT [[Aluminium]]</text>
    </revision>
  </page>
  <page>
    <title>Waterwheel</title>
    <ns>0</ns>
    <id>61</id>
    <redirect title="Water wheel" />
    <revision>
      <id>1061</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="25" xml:space="preserve">#REDIRECT [[Water wheel]]</text>
    </revision>
  </page>
  <page>
    <title>Hydroelectric power</title>
    <ns>0</ns>
    <id>62</id>
    <redirect title="Hydroelectricity" />
    <revision>
      <id>1062</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="30" xml:space="preserve">#REDIRECT [[Hydroelectricity]]</text>
    </revision>
  </page>
  <page>
    <title>Talk:Steam engine</title>
    <ns>1</ns>
    <id>63</id>
    <revision>
      <id>1063</id>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="62" xml:space="preserve">== Scope ==
Should this page also cover the [[steam turbine]]?</text>
    </revision>
  </page>
</mediawiki>
